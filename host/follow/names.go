package follow

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const compressedEnd = `(\.(gz|zst|xz|bz2|lz4|zip))?$`

// RotatedNames matches what only rotation makes of a name such as app.log: app.log.1, app.log-20260301,
// app.1.log or app-2026-03-01.log, compressed or not. app-2.log may as well be another program's log.
// logrotate adds .backup to a file that the writer made before it could.
func RotatedNames(name string) *regexp.Regexp {
	stem, extension := quote(stemOf(name)), quote(filepath.Ext(name))
	const number, date = `[._-]\d[\dT._-]*`, `[._-]\d{4}-?\d\d-?\d\d[\dT._-]*`
	return regexp.MustCompile(`^` + stem + `(` + extension + number + `(\.backup)?|(\.\d+|` + date + `)` + extension + `)` + compressedEnd)
}

// quote matches a name, which need not be UTF-8.
func quote(name string) string { return regexp.QuoteMeta(string([]rune(name))) }

func stemOf(name string) string { return strings.TrimSuffix(name, filepath.Ext(name)) }

var serial = regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{24,}|\d+|Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec`)

// namesLike returns a pattern for the other names that a rotation gives, if it has made rotated of
// current. What the two start with stays as it is, so that web1-1.log says nothing of web2-1.log.
func namesLike(rotated, current string) string {
	if IsCompressed(rotated) {
		rotated = stemOf(rotated)
	}
	folder, name := path.Split(rotated)
	same := 0
	for same < min(len(name), len(current)) && name[same] == current[same] {
		same++
	}
	return "^" + withAnySerials(folder, 0) + withAnySerials(name, same) + compressedEnd
}

// withAnySerials lets the numbers, ids and months vary that end after the first bytes of a name.
func withAnySerials(name string, fixed int) (pattern string) {
	done := 0
	for _, span := range serial.FindAllStringIndex(name, -1) {
		if span[1] <= fixed {
			continue
		}
		pattern += quote(name[done:span[0]])
		switch word := name[span[0]:span[1]]; {
		case len(word) >= 24:
			pattern += fmt.Sprintf(`[0-9a-f-]{%d}`, len(word))
		case word[0] > '9':
			pattern += `[A-Z][a-z][a-z]`
		case len(word) >= 6 || len(word) >= 3 && word[0] == '0': // a stamp, or a padded count
			pattern += fmt.Sprintf(`\d{%d,}`, len(word))
		default:
			pattern += `\d+`
		}
		done = span[1]
	}
	return pattern + quote(name[done:])
}

var unreadable = []string{".zst", ".xz", ".bz2", ".lz4", ".zip"}

func isUnreadable(name string) bool { return slices.Contains(unreadable, filepath.Ext(name)) }

// IsCompressed goes by the name of a rotated file.
func IsCompressed(name string) bool { return filepath.Ext(name) == ".gz" || isUnreadable(name) }

const maxLinks = 16

// aliases returns a path, and those that it leads to as a link. The last need not exist.
func aliases(path string) []string {
	paths := []string{path}
	for len(paths) < maxLinks {
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		if folder, err := filepath.EvalSymlinks(filepath.Dir(path)); err == nil && !filepath.IsAbs(target) {
			target = filepath.Join(folder, target)
		}
		path, paths = target, append(paths, target)
	}
	return paths
}
