package buildcache

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
)

// homeFile is the entry of Files that names a user's folder and go.mod. The go command ignores it.
const homeFile = "_home"

// Within makes the program build as if it lay in a folder of the user's module, so that it can import
// whatever that folder can. Nothing is written there.
func (files Files) Within(dir, goMod string) { files[homeFile] = []byte(dir + "\x00" + goMod) }

// relocate changes a command that builds files in cmd.Dir, if they belong in a user's module. That
// module then gets its cepgen packages from the folder named by module.
func (files Files) relocate(ctx context.Context, cmd *exec.Cmd, module string) error {
	home, goMod, found := strings.Cut(string(files[homeFile]), "\x00")
	if !found {
		return nil
	}
	const folder = "cepgen-program"
	overlay := struct{ Replace map[string]string }{map[string]string{}}
	for name := range files {
		overlay.Replace[filepath.Join(home, folder, name)] = filepath.Join(cmd.Dir, name)
	}
	settings, err := joinModules(ctx, goMod, module)
	if err != nil {
		return err
	}
	settings["overlay.json"], _ = json.Marshal(overlay) // strings never fail
	if err := settings.write(cmd.Dir); err != nil {
		return err
	}
	cmd.Args = append(cmd.Args[:len(cmd.Args)-1],
		"-modfile="+filepath.Join(cmd.Dir, "joined.mod"), "-overlay="+filepath.Join(cmd.Dir, "overlay.json"), "./"+folder)
	cmd.Dir, cmd.Env = home, append(cmd.Env, "PWD="+home)
	return nil
}

// joinModules returns the user's go.mod and go.sum, with the module in a folder added.
func joinModules(ctx context.Context, goMod, folder string) (Files, error) {
	user, userSums, err := readModuleFiles(goMod)
	if err != nil {
		return nil, err
	}
	own, ownSums, err := readModuleFiles(filepath.Join(folder, "go.mod"))
	if err != nil {
		return nil, err
	}
	workspaceSums, err := joinWorkspace(ctx, user, filepath.Dir(goMod))
	if err != nil {
		return nil, err
	}
	path := own.Module.Mod.Path
	if user.Module == nil || user.Module.Mod.Path != path {
		for _, r := range slices.Clone(user.Replace) {
			if r.Old.Path == path {
				err = errors.Join(err, user.DropReplace(path, r.Old.Version))
			}
		}
		err = errors.Join(err, user.AddRequire(path, "v0.0.0"), user.AddReplace(path, "", folder, ""))
	}
	user.Cleanup()
	joined, formatErr := user.Format()
	sums := bytes.Join([][]byte{userSums, workspaceSums, ownSums}, []byte("\n"))
	return Files{"joined.mod": joined, "joined.sum": sums}, errors.Join(err, formatErr)
}

func readModuleFiles(goMod string) (file *modfile.File, sums []byte, err error) {
	text, err := os.ReadFile(goMod)
	if err != nil {
		return nil, nil, err
	}
	if sums, err = os.ReadFile(filepath.Join(filepath.Dir(goMod), "go.sum")); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, nil, err
	}
	file, err = modfile.Parse(goMod, text, nil)
	return file, sums, err
}
