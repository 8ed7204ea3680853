package plugin

import (
	_ "embed" // the plug-in's source
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/assay/assay/ptydriver"
	"github.com/assay/assay/runner/backend"
	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/runner/internal/helper"
	"github.com/assay/assay/runner/internal/web"
)

var (
	//go:embed dom/window.js
	domWindow string
	//go:embed dom/styles.js
	domStyles string
	//go:embed dom/plugin.js
	domPlugin string
)

const domInstall = "npm install --save-dev jsdom@29 @testing-library/dom@10 @testing-library/user-event@14"

// DOM returns the plug-in that comes with assay. What it can do is known without starting Node.
func DOM(host *helper.Host) *Backend {
	info := backend.Info{
		Name: "dom", Plane: event.D0, Evidence: "tree without layout, network, console", Realism: "jsdom, a simulation with no pixels",
		Cost: "a second to start, then tenths", Parallel: "yes", Capabilities: []backend.Capability{
			backend.Pages, backend.Structure, backend.Selectors, backend.Network, backend.Console, backend.Typing, backend.Keyboard, backend.Pointer,
			backend.History, backend.Storage,
		},
	}
	find := sync.OnceValues(func() (ptydriver.Command, error) { return nodeCommand(host) })
	return &Backend{
		host: host, name: info.Name,
		passedOver: "it cannot see what is visible, so it is chosen only with needs: [structure]",
		describe: func() (backend.Info, error) {
			_, err := find()
			return info, err
		},
		command: sync.OnceValues(func() (ptydriver.Command, error) {
			cmd, err := find()
			if err != nil {
				return cmd, err
			}
			script := filepath.Join(host.Scratch, "dom-plugin.cjs")
			cmd.Args = []string{"node", script}
			source := "'use strict';\nconst installProbe = " + web.Probe() + ";\n" + domWindow + domStyles + domPlugin
			return cmd, os.WriteFile(script, []byte(source), 0o600)
		}),
	}
}

// nodeCommand finds Node, and the packages where Node would from the project's root.
func nodeCommand(host *helper.Host) (ptydriver.Command, error) {
	node, err := host.Find("ASSAY_NODE", "node")
	if err != nil {
		return ptydriver.Command{}, fmt.Errorf("%w; install Node.js 20 or later, and then in the project: %s", err, domInstall)
	}
	var folders []string
	for dir := host.Root; ; dir = filepath.Dir(dir) {
		folders = append(folders, filepath.Join(dir, "node_modules"))
		if dir == filepath.Dir(dir) {
			break
		}
	}
	folders = append(folders, filepath.SplitList(host.Env.Get("NODE_PATH"))...)
	for _, name := range []string{"jsdom", "@testing-library/dom", "@testing-library/user-event"} {
		if !slices.ContainsFunc(folders, func(dir string) bool {
			_, err := os.Stat(filepath.Join(dir, name, "package.json"))
			return err == nil
		}) {
			return ptydriver.Command{}, fmt.Errorf("the Node package %s is not installed; in the project, run: %s", name, domInstall)
		}
	}
	env := []string{"PATH=" + host.Env.Get("PATH"), "HOME=" + host.Env.Get("HOME"), "TZ=UTC", "LC_ALL=en_US.UTF-8", "NODE_PATH=" + strings.Join(folders, string(filepath.ListSeparator))}
	return ptydriver.Command{Path: node, Env: env, Dir: host.Root}, nil
}
