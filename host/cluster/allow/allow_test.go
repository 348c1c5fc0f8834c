package allow

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAddresses(t *testing.T) {
	t.Setenv("CEPGEN_SECRET", "s e")
	l, err := Parse([]string{
		"http://feeds.test/xml", "https://Other.test:443/", "https://me:${CEPGEN_SECRET}@own.test/a/#token=t", "https://asks.test/q?only=this",
		"nats://bus.test:4222/site.a?creds=agent.creds", "mqtt://bus.test/site/a/#",
	})
	if err != nil {
		t.Fatal(err)
	}
	const within = "#within=%2Fxml"
	for submitted, want := range map[string]string{
		"http://feeds.test/xml":                      "http://feeds.test/xml" + within,
		"http://FEEDS.test:80/xml/a%20b.xml?x=../..": "http://FEEDS.test:80/xml/a%20b.xml?x=../.." + within,
		"http://feeds.test/xml/live#skip=ping":       "http://feeds.test/xml/live#skip=ping&within=%2Fxml",
		"https://other.test/any":                     "https://other.test/any#within=%2F",
		"https://own.test/a/b":                       "https://me:s%20e@own.test/a/b#token=t&within=%2Fa%2F",
		"https://asks.test/q?only=this":              "https://asks.test/q?only=this#within=%2Fq",
		"nats://bus.test:4222/site.a.*?stream=S":     "nats://bus.test:4222/site.a.%2A?creds=agent.creds&stream=S",
		"mqtt://bus.test/site/a/#":                   "mqtt://bus.test/site/a/%23",
	} {
		if got, err := l.Resolve(submitted); got != want {
			t.Errorf("%s gives %s (%v), not %s", submitted, got, err, want)
		}
	}
	for submitted, cause := range map[string]string{
		"http://feeds.test/xmlx": "", "http://feeds.test/": "", "http://feeds.test.more.test/xml": "", "http://feeds.test:8080/xml": "", "https://feeds.test/xml": "",
		"http://feeds.test@more.test/xml": "", "http://feeds.test/xml/../x": "", "http://feeds.test/xml/%2e%2E/x": "", "http://feeds.test/xml/%252e%252e/x": "",
		"http://feeds.test/xml/..%2fx": "", `http://feeds.test/xml/..\x`: "", "http://feeds.test/xml/..;/x": "", "http://feeds.test/xml/%c0%ae%c0%ae/x": "",
		"http://feeds.test/xml%2f": "", "http://feeds.test?/xml": "", "follow:http://more.test/xml": "", "https://asks.test/q?only=that": "",
		"nats://bus.test:4222/site.ab": "", "nats://bus.test:4222/site.>": "", "nats://bus.test:4222/site.*": "", "mqtt://bus.test/site/+": "", "listen://127.0.0.1:9/": "",
		"-": "", "": "", "events.xml": "",

		"http://feeds.test/xml/${CEPGEN_SECRET}":     "variables",
		"${CEPGEN_SECRET}":                           "variables",
		"http://me:pw@feeds.test/xml":                "a user or a password",
		"http://feeds.test/xml#within=/":             `the option "within"`,
		"http://feeds.test/xml#header=X:y":           `the option "header"`,
		"nats://bus.test:4222/site.a?creds=mine.txt": `the option "creds"`,
		"gopher://feeds.test/xml":                    "not supported",
	} {
		if got, err := l.Resolve(submitted); err == nil || !strings.Contains(err.Error(), cmp.Or(cause, ErrNotCovered.Error())) {
			t.Errorf("%s gives %q, %v", submitted, got, err)
		}
	}
}

func TestFiles(t *testing.T) {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(dir)
	err = errors.Join(os.MkdirAll("feeds/sub", 0o700), os.Mkdir("feeds2", 0o700), os.WriteFile("feeds/a.xml", nil, 0o600), os.WriteFile("feeds2/b.xml", nil, 0o600))
	if err != nil {
		t.Fatal(err)
	}
	if err := errors.Join(os.Symlink("a.xml", "feeds/in"), os.Symlink("../feeds2", "feeds/out"), os.Symlink("../feeds2/later", "feeds/dangling"), os.Symlink("feeds", "alias")); err != nil {
		t.Skip(err)
	}
	l, err := Parse([]string{"alias"})
	if err != nil {
		t.Fatal(err)
	}
	a := filepath.Join(dir, "feeds", "a.xml")
	for submitted, want := range map[string]string{
		"feeds/a.xml": a, "alias/a.xml": a, "feeds/in": a, "feeds/sub/../a.xml": a, "file://" + filepath.ToSlash(a): a,
		"follow:feeds/later.xml": "follow:" + filepath.Join(dir, "feeds", "later.xml"),

		"feeds2/b.xml": "", "feeds/../feeds2/b.xml": "", "feeds/out/b.xml": "", "follow:feeds/out/later.xml": "", "follow:feeds/dangling": "",
		"feeds": "", "feeds/*/b.xml": "", "follow:feeds/*": "", "feeds/missing.xml": "", "file:feeds/%2e%2e/feeds2/b.xml": "",
	} {
		if got, err := l.Resolve(submitted); got != want || (err == nil) != (want != "") {
			t.Errorf("%s gives %q (%v), not %q", submitted, got, err, want)
		}
	}
	if _, err := Parse([]string{"feeds.test/xml"}); err == nil {
		t.Error("an address with no scheme is taken for a folder")
	}
}
