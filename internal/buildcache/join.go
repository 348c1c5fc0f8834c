package buildcache

// A program that imports a user's packages is the main package of a module of its own, which requires
// the user's module and cepgen's. So each keeps its own language version. Its path lies below that of
// the user's folder, which lets it import that folder's internal packages. It restates what only a main
// module can say: replacements, the workspace, and the vendor folder (vendor.go). It lists every
// library itself, so that the go command need not load the graph of modules, which may be absent.

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"go/version"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"runtime/debug"
	"slices"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"
)

const overlayFile = "overlay.json"

// joined is that module, as it is put together.
type joined struct {
	*home
	goMod    *modfile.File
	versions map[string]string // of the required modules, by path
	folders  map[string]string // the modules that come from a folder, whatever else replaces them
	standIns map[string][]byte // the go.mod files to lay over the disk, by their paths
	sums     [][]byte
}

// join returns the go.mod, go.sum and overlay of a program that is built in dir, with cepgen's module in source.
func join(h *home, source, dir string) (Files, error) {
	j := &joined{home: h, goMod: new(modfile.File), versions: map[string]string{}, folders: map[string]string{}, standIns: map[string][]byte{}}
	own, err := j.readModule(filepath.Join(source, "go.mod"))
	if err != nil {
		return nil, err
	}
	if err := errors.Join(j.goMod.AddGoStmt(own.Go.Version), j.addUsersModules()); err != nil {
		return nil, err
	}
	linked := linkedModules()
	if err := j.addVendored(h.vendorFolder(), func(m module.Version) bool {
		// A vendor folder has only the packages that the user's code imports.
		return linked[m.Path] == "" || !j.isCached(m.Path, newer(m.Version, linked[m.Path]))
	}); err != nil {
		return nil, err
	}
	if err := j.addVendored(filepath.Join(source, "vendor"), func(m module.Version) bool { return j.versions[m.Path] == "" }); err != nil {
		return nil, err
	}
	for _, r := range own.Require {
		// What only cepgen's tests need must not raise a version of the user's.
		if linked[r.Mod.Path] != "" || j.versions[r.Mod.Path] == "" {
			j.require(r.Mod)
		}
	}
	if path := own.Module.Mod.Path; j.folders[path] == "" || j.standIns[filepath.Join(j.folders[path], "go.mod")] != nil {
		j.standIn(path, source, own.Go.Version)
	}
	return j.files(dir)
}

func linkedModules() map[string]string {
	versions := map[string]string{}
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, dep := range info.Deps {
			versions[dep.Path] = dep.Version
		}
	}
	return versions
}

// addUsersModules adds the module of the user's folder, and the others of its workspace.
func (j *joined) addUsersModules() error {
	user, err := j.addMember(j.GOMOD)
	if err != nil {
		return err
	}
	below, err := filepath.Rel(filepath.Dir(j.GOMOD), j.dir)
	if err != nil {
		return err
	}
	err = j.goMod.AddModuleStmt(path.Join(user.Module.Mod.Path, filepath.ToSlash(below), "cepgen-program"))
	if user.Toolchain != nil {
		err = errors.Join(err, j.goMod.AddToolchainStmt(user.Toolchain.Name))
	}
	if err != nil || j.GOWORK == "" {
		return err
	}
	text, err := os.ReadFile(j.GOWORK)
	if err != nil {
		return err
	}
	work, err := modfile.ParseWork(j.GOWORK, text, nil)
	if err != nil {
		return err
	}
	for _, use := range work.Use {
		if _, err := j.addMember(filepath.Join(beside(j.GOWORK, use.Path), "go.mod")); err != nil {
			return err
		}
	}
	// Of two replacements the later holds, and go.work's must.
	return errors.Join(j.addSums(j.GOWORK+".sum"), j.addReplacements(work.Replace, j.GOWORK))
}

func (j *joined) addMember(goMod string) (*modfile.File, error) {
	stated := goMod
	if other := j.flag("modfile"); other != "" {
		stated = beside(filepath.Join(j.dir, "go.mod"), other)
	}
	member, err := j.readModule(stated)
	if err != nil {
		return nil, err
	}
	j.folders[member.Module.Mod.Path] = filepath.Dir(goMod)
	// The go command would raise the version itself, but only by loading the graph.
	if member.Go != nil && version.Compare("go"+member.Go.Version, "go"+j.goMod.Go.Version) > 0 {
		err = j.goMod.AddGoStmt(member.Go.Version)
	}
	for _, r := range member.Require {
		j.require(r.Mod)
	}
	for _, x := range member.Exclude {
		err = errors.Join(err, j.goMod.AddExclude(x.Mod.Path, x.Mod.Version))
	}
	return member, errors.Join(err, j.addReplacements(member.Replace, goMod))
}

// readModule parses a go.mod, and adds its checksums.
func (j *joined) readModule(goMod string) (*modfile.File, error) {
	text, err := os.ReadFile(goMod)
	if err != nil {
		return nil, err
	}
	file, err := modfile.Parse(goMod, text, nil)
	if err != nil {
		return nil, err
	}
	if file.Module == nil {
		return nil, errors.New(goMod + " names no module")
	}
	return file, j.addSums(goMod[:len(goMod)-len(".mod")] + ".sum")
}

func (j *joined) addSums(path string) error {
	sums, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	j.sums = append(j.sums, sums)
	return err
}

func (j *joined) addReplacements(replacements []*modfile.Replace, from string) (err error) {
	for _, r := range replacements {
		target := r.New.Path
		if r.New.Version == "" {
			target = beside(from, target)
		}
		err = errors.Join(err, j.goMod.AddReplace(r.Old.Path, r.Old.Version, target, r.New.Version))
	}
	return err
}

func (j *joined) require(m module.Version) { j.versions[m.Path] = newer(j.versions[m.Path], m.Version) }

func newer(a, b string) string { return slices.MaxFunc([]string{a, b}, semver.Compare) }

// standIn takes a module from a folder, under a go.mod that requires nothing.
func (j *joined) standIn(path, folder, goVersion string) {
	j.folders[path] = folder
	j.standIns[filepath.Join(folder, "go.mod")] = []byte("module " + modfile.AutoQuote(path) + "\ngo " + goVersion + "\n")
}

func (j *joined) files(dir string) (_ Files, err error) {
	for path, folder := range j.folders {
		_, major, _ := module.SplitPathVersion(path)
		j.versions[path] = cmp.Or(j.versions[path], module.ZeroPseudoVersion(module.PathMajorPrefix(major)))
		err = errors.Join(err, j.goMod.AddReplace(path, "", folder, ""))
	}
	for _, path := range slices.Sorted(maps.Keys(j.versions)) {
		j.goMod.AddNewRequire(path, j.versions[path], false)
	}
	j.goMod.Cleanup()
	files := Files{"go.mod": modfile.Format(j.goMod.Syntax), "go.sum": bytes.Join(j.sums, []byte("\n"))}
	overlay := struct{ Replace map[string]string }{map[string]string{}}
	for path, text := range j.standIns {
		name := "_" + digest([]string{path}) + ".mod"
		files[name], overlay.Replace[path] = text, filepath.Join(dir, name)
	}
	files[overlayFile], _ = json.Marshal(overlay) // strings never fail
	return files, err
}

// beside resolves a path that stands in a file.
func beside(file, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(filepath.Dir(file), path)
}
