package runner_test

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/ptydriver"
	"github.com/assay/assay/runner"
	"github.com/assay/assay/runner/internal/cdp"
	"github.com/assay/assay/runner/internal/helper"
)

// onAdapters returns options for some adapters, and skips a test for which one is missing.
func onAdapters(t *testing.T, names ...string) runner.Options {
	t.Helper()
	if testing.Short() && slices.ContainsFunc(names, func(name string) bool {
		return slices.Contains([]string{"cdp", "bidi", "attach", "dom", "desktop"}, name)
	}) {
		t.Skip("it needs a browser")
	}
	root, _ := filepath.Abs("../testdata") // where the Node packages are
	for _, a := range runner.Adapters(t.Context(), &cases.Project{Root: root}) {
		if slices.Contains(names, a.Name) && a.Unavailable != "" {
			lacking(t, a.Unavailable)
		}
	}
	options := runner.Options{Adapters: names, Env: append(os.Environ(), "NODE_PATH="+root+"/node_modules")}
	if slices.Contains(names, "attach") {
		options.Endpoint = runningBrowser(t, "about:blank")
	}
	return options
}

// runningBrowser starts a Chromium as a user would have one, and returns its endpoint.
func runningBrowser(t *testing.T, page string) string {
	t.Helper()
	// The profile is not under t.TempDir, whose long name would not fit a socket's path.
	scratch, err := os.MkdirTemp("", "assay-test") //nolint:usetesting // see above
	if err != nil {
		t.Fatal(err)
	}
	host := &helper.Host{Env: os.Environ(), Scratch: scratch}
	t.Cleanup(func() { _ = os.RemoveAll(scratch) })
	path, err := host.Find("ASSAY_CHROMIUM", "chromium", "google-chrome", "chromium-headless-shell")
	if err != nil {
		lacking(t, err.Error())
	}
	home, env, _ := host.Home("user")
	args := slices.Concat([]string{path, "--remote-debugging-port=0"}, cdp.Flags(home), []string{page})
	browser, err := host.Start(ptydriver.Command{Path: path, Args: args, Env: env, Dir: home}, true)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(browser.Close)
	var said []byte
	for listening, buffer := regexp.MustCompile(`ws://(127\.0\.0\.1:\d+)/`), make([]byte, 4096); ; {
		n, err := browser.Out.Read(buffer)
		if said = append(said, buffer[:n]...); listening.Match(said) {
			go func() { _, _ = io.Copy(io.Discard, browser.Out) }()
			endpoint := "http://" + string(listening.FindSubmatch(said)[1])
			for tick := time.Tick(10 * time.Millisecond); !slices.Contains(tabsOf(t, endpoint), page); {
				<-tick
			}
			return endpoint
		} else if err != nil {
			t.Fatalf("the browser did not start: %s", said)
		}
	}
}

// tabsOf lists the addresses of a running browser's tabs.
func tabsOf(t *testing.T, endpoint string) (addresses []string) {
	t.Helper()
	request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, endpoint+"/json/list", nil)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = response.Body.Close() }()
	var targets []struct{ Type, URL string }
	if err := json.NewDecoder(response.Body).Decode(&targets); err != nil {
		t.Fatal(err)
	}
	for _, target := range targets {
		if target.Type == "page" {
			addresses = append(addresses, target.URL)
		}
	}
	return addresses
}

// site serves a page at every path that has no handler, and returns its address.
func site(t *testing.T, page string, handlers map[string]http.HandlerFunc) string {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if handle := handlers[r.URL.Path]; handle != nil {
			handle(w, r)
		} else {
			_, _ = io.WriteString(w, "<!doctype html>"+page)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func wantText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%s", part, text)
		}
	}
}
