package buildcache

// The go command reads only the main module's vendor folder, and only if it holds all that is needed.
// So each module in another's vendor folder becomes a replacement, under a go.mod that stands in for
// the one that vendoring leaves out.

import (
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"

	"golang.org/x/mod/module"
)

const vendorList = "modules.txt"

// addVendored takes the wanted modules from a vendor folder, which may be absent.
func (j *joined) addVendored(folder string, wanted func(module.Version) bool) error {
	if folder == "" || !exists(folder) {
		return nil
	}
	list, err := os.ReadFile(filepath.Join(folder, vendorList))
	for _, m := range parseVendorList(string(list)) {
		if j.folders[m.id.Path] == "" && wanted(m.id) {
			j.require(m.id)
			j.standIn(m.id.Path, filepath.Join(folder, filepath.FromSlash(m.id.Path)), m.goVersion)
		}
	}
	return err
}

type vendored struct {
	id        module.Version
	goVersion string
}

// parseVendorList reads lines such as "# example.com/m v1.2.0" and "## explicit; go 1.21".
func parseVendorList(text string) (modules []vendored) {
	for line := range strings.Lines(text) {
		switch words := strings.Fields(line); {
		case len(words) < 3:
		case words[0] == "#" && words[2] != "=>":
			modules = append(modules, vendored{module.Version{Path: words[1], Version: words[2]}, "1.16"}) // as the go command assumes
		case words[0] == "##" && words[len(words)-2] == "go" && len(modules) > 0:
			modules[len(modules)-1].goVersion = words[len(words)-1]
		}
	}
	return modules
}

func (h *home) isCached(path, version string) bool {
	escapedPath, _ := module.EscapePath(path) // what cannot be escaped is not there
	escapedVersion, _ := module.EscapeVersion(version)
	return exists(filepath.Join(h.GOMODCACHE, filepath.FromSlash(escapedPath)+"@"+escapedVersion))
}

// runsFromVendor reports whether this program was built from a vendor folder, as the tool of a vendored
// module is. The go command then records no checksums, and its libraries need not be in the module cache.
func runsFromVendor() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && len(info.Deps) > 0 && !slices.ContainsFunc(info.Deps, func(dep *debug.Module) bool { return dep.Sum != "" })
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
