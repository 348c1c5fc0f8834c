//go:build long

package main

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"reflect"
	"slices"
	"sync"
	"testing"
	"time"
)

// visitor uses the report in a frame as a reader would, and posts what it saw.
const visitor = `<!doctype html><link rel="icon" href="data:,">
<iframe src="/out.html" width="1100" height="800"></iframe>
<script>
onload = async () => {
  const frame = document.querySelector("iframe"), page = frame.contentDocument, saw = {};
  const all = (selector) => [...page.querySelectorAll(selector)];
  const shown = () => all(".match").filter((m) => m.checkVisibility()).map((m) => m.parentNode.dataset.name + " " + m.dataset.key);
  const type = (text) => {
    all("#filter")[0].value = text;
    all("#filter")[0].dispatchEvent(new Event("input"));
    return shown();
  };
  try {
    saw.markup = all("img, td b:not(:only-child), script").map((e) => e.tagName);
    saw.typed = type("try ANN tries");
    all("#keys button").find((b) => b.textContent == "ann").click();
    saw.clicked = shown();
    saw.cleared = [String(type("").length)];

    const match = all(".match")[0], visible = () => String([...match.querySelectorAll("tr")].filter((r) => r.checkVisibility()).length);
    saw.rows = [visible()];
    match.querySelector("summary").click();
    saw.rows.push(visible());

    const strip = all(".lane svg")[0], box = strip.getBoundingClientRect();
    strip.dispatchEvent(new PointerEvent("pointermove", { clientX: box.left + 1, clientY: box.top + 1 }));
    saw.readout = all("#readout:not([hidden])").map((e) => e.textContent);
    saw.bars = all(".lane path").map((p) => String(p.getBoundingClientRect().height > 20));

    saw.overflow = [1100, 360].map((width) => {
      frame.width = width;
      frame.getBoundingClientRect();
      return String(page.documentElement.scrollWidth > page.documentElement.clientWidth);
    });
  } catch (error) {
    saw.error = [String(error)];
  }
  await fetch("/saw", { method: "POST", body: JSON.stringify(saw) });
};
</script>`

func TestReportOfAnExecutableInABrowser(t *testing.T) {
	chromium, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("chromium is not installed")
	}
	f := newFolder(t, "in.jsonl", reportedInput())
	f.cepgen("build", reported, "--exe", "detect.exe").exits(0)
	f.finish(f.program(f.path("detect.exe"), "in.jsonl", "--drain", "--param=large=24", "--report=out.html")).exits(1)

	saw, requests := visit(f, chromium, f.read("out.html"))
	want := map[string][]string{
		"markup":   {"SCRIPT"},
		"typed":    {"Burst ann", "Burst joanna"},
		"clicked":  {"Burst ann"},
		"cleared":  {"9"},
		"rows":     {"21", "0"},
		"readout":  {"1 from 1970-01-01 00:00:00"},
		"bars":     {"true", "true", "true", "true"},
		"overflow": {"false", "false"},
	}
	if !reflect.DeepEqual(saw, want) {
		t.Errorf("the visitor saw\n%v\nwant\n%v", saw, want)
	}
	if want := []string{"/", "/out.html", "/saw"}; !slices.Equal(requests, want) {
		t.Errorf("the browser asked for %q, want %q", requests, want)
	}
}

// visit serves the visitor and the page on loopback, and returns what it saw and what was fetched.
func visit(f folder, chromium, page string) (saw map[string][]string, paths []string) {
	var mutex sync.Mutex
	done := make(chan error, 1)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mutex.Lock()
		defer mutex.Unlock()
		switch paths = append(paths, r.URL.Path); r.URL.Path {
		case "/":
			io.WriteString(w, visitor)
		case "/out.html":
			io.WriteString(w, page)
		case "/saw":
			done <- json.NewDecoder(r.Body).Decode(&saw)
		}
	}))
	defer server.Close()

	browser := f.program(chromium, "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--user-data-dir="+f.TempDir(), "--virtual-time-budget=20000", "--dump-dom")
	if os.Geteuid() == 0 {
		browser.Args = append(browser.Args, "--no-sandbox") // it does not start as root otherwise
	}
	browser.Args = append(browser.Args, server.URL)
	visited := f.finish(browser).exits(0)
	select {
	case err := <-done:
		if err != nil {
			f.Fatal(err)
		}
	case <-time.After(5 * time.Second):
		f.Fatalf("the visitor told nothing:\n%s", visited.stderr)
	}
	return saw, paths
}
