package buildcache

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
)

// These entries of Files are notes to the build. The go command ignores them.
const (
	homeFile    = "_home"    // the folder of the user's Go code
	importsFile = "_imports" // present if the program imports from that folder's module
)

// Within makes the program build with the Go settings that hold in a user's folder, so that it compiles
// what the user's go command would. If it imports from the folder's module, it can import whatever that
// folder can. Nothing is written there.
func (files Files) Within(dir string, importsModule bool) {
	if files[homeFile] = []byte(dir); importsModule {
		files[importsFile] = []byte{}
	}
}

// home is a user's folder, and what go env says there.
type home struct {
	dir string

	GOMOD, GOWORK, GOFLAGS, GOMODCACHE string
}

func readHome(ctx context.Context, dir string) (*home, error) {
	answer, err := goEnv(ctx, dir, "GOMOD", "GOWORK", "GOFLAGS", "GOMODCACHE")
	if err != nil {
		return nil, err
	}
	h := new(home)
	if h.dir, err = filepath.Abs(dir); err != nil {
		return nil, err
	}
	if err := json.Unmarshal(answer, h); err != nil {
		return nil, fmt.Errorf("go env: %w", err)
	}
	if h.GOWORK == "off" {
		h.GOWORK = ""
	}
	if h.flag("overlay") != "" {
		return nil, errors.New("GOFLAGS has -overlay, which cannot apply to a program that cepgen builds: unset it, or embed the matcher with cepgen build")
	}
	return h, nil
}

// Settings returns a text that changes with the settings that decide what Go code in dir compiles to.
func Settings(dir string) string {
	answer, _ := goEnv(context.Background(), dir, "GOFLAGS", "GOEXPERIMENT", "GOVERSION", "CGO_ENABLED") // the build will report it
	return string(answer)
}

func goEnv(ctx context.Context, dir string, names ...string) ([]byte, error) {
	answer, err := goCommand(ctx, dir, append([]string{"env", "-json"}, names...)...).Output()
	if failure, ok := errors.AsType[*exec.ExitError](err); ok {
		return nil, fmt.Errorf("go env: %s", failure.Stderr)
	}
	return answer, err
}

// flag returns the value that GOFLAGS gives a flag of the go command.
func (h *home) flag(name string) (value string) {
	for word := range strings.FieldsSeq(h.GOFLAGS) {
		if given, ok := strings.CutPrefix(strings.TrimLeft(word, "-"), name+"="); ok {
			value = given
		}
	}
	return value
}

// vendorFolder returns the folder that the user's go command takes libraries from, if there is one.
func (h *home) vendorFolder() string {
	root := h.GOMOD
	if h.GOWORK != "" {
		root = h.GOWORK
	}
	folder := filepath.Join(filepath.Dir(root), "vendor")
	if mode := h.flag("mod"); root == "" || mode == "mod" || mode == "readonly" || !exists(filepath.Join(folder, vendorList)) {
		return ""
	}
	return folder
}
