package runner_test

import (
	"bufio"
	"context"
	"fmt"
	"image"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/assay/assay/golden"
	"github.com/assay/assay/internal/base/pngfile"
	"github.com/assay/assay/runner"
	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/runner/internal/imagematch"
	"github.com/assay/assay/runner/internal/x11"
)

// background runs a program until the test ends, and waits for its first line.
func background(t *testing.T, env []string, args ...string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), args[0], args[1:]...)
	cmd.Env, cmd.Cancel = append(os.Environ(), env...), func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	_, _ = cmd.StdinPipe() // so that it stays open
	out, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() })
	if _, err := bufio.NewReader(out).ReadString('\n'); err != nil {
		t.Fatalf("%s did not start: %v", args[0], err)
	}
}

func needDesktop(t *testing.T) {
	t.Helper()
	onAdapters(t, "desktop")
	needPrograms(t, "zenity", "tesseract")
}

const question = "zenity --question --title Wipe --text 'Erase everything?' --ok-label Proceed --cancel-label Retreat"

func TestWeakEvidenceStaysWeakOnADesktop(t *testing.T) {
	t.Parallel()
	needDesktop(t)
	const treeless = "env: {NO_AT_BRIDGE: 1}\ntimeout: 2s\ntrigger: {adapter: desktop, run: \"" + question + "\"}\n"
	const withTree = "trigger: {adapter: desktop, run: \"" + question + "\"}\n"
	for name, test := range map[string]struct {
		content string
		reason  event.Reason
		level   event.Level
	}{
		"no tree proves no absence":     {treeless + "steps: [expect: {absent: Error, timeout: 600ms}]", event.ViewPartial, ""},
		"nor that a button is missing":  {treeless + "steps: [click: {role: button, name: Proceed}]", event.ViewPartial, event.BySelector},
		"text that was read is no pass": {treeless + "steps: [expect: Erase everything]", event.WeakEvidence, ""},
		"but it guides":                 {treeless + "steps: [expect: Erase everything, click: Retreat, expect: {exit: 1}]", "", event.ByPixelText},
		"a tree can fail":               {withTree + "steps: [expect: {text: Erased, timeout: 1s}]", event.Mismatch, ""},
		"so can an exit":                {withTree + "steps: [click: Retreat, expect: {exit: 0}]", event.Exited, event.ByText},
		"a program is missing":          {"trigger: {adapter: desktop, run: 'true; no-such-program'}\nsteps: [expect: {text: x, timeout: 100ms}]", event.MissingProgram, ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r, _ := one(t, test.content, runner.Options{})
			if r.Reason != test.reason || r.FoundBy != test.level {
				t.Errorf("%s (%s), found by %q\n%+v", r.Verdict, r.Reason, r.FoundBy, r.Failure)
			}
		})
	}
}

func TestWhatIsCoveredOrScrolledAwayIsStillThere(t *testing.T) {
	t.Parallel()
	needDesktop(t)
	const absent = "\nsteps: [expect: {absent: FATAL, timeout: 1s}]"
	for content, reason := range map[string]event.Reason{
		"run: 'echo FATAL | zenity --text-info'}" + absent:                event.Mismatch,
		"run: 'zenity --list --column N $(seq 40) FATAL'}" + absent:       event.Mismatch,
		"run: zenity --scale}\nsteps: [fill: {role: slider, with: '40'}]": event.InputImpossible,
		"run: 'zenity --password | xargs zenity --info --title'}\nsecrets: [PASSWORD]\n" +
			"steps: [type: \"${{ secrets.PASSWORD }}\\n\", expect: complete, snapshot: {name: s, kind: image, timeout: 100ms}]": event.ViewPartial,
		"run: 'zenity --list --checklist --column Pick --column N $(seq -f \"FALSE n%g\" 30) > out'}\n" +
			"steps: [check: n25, check: n2, click: OK]\noracles: [{file: out, equals: n2|n25}]": "",
	} {
		t.Run("", func(t *testing.T) {
			t.Parallel()
			r, _ := one(t, "trigger: {adapter: desktop, "+content, runner.Options{Env: modelEnv()})
			wantVerdict(t, r, map[bool]event.Verdict{true: event.Pass, false: reason.Info().Verdict}[reason == ""], reason)
		})
	}
}

func TestATargetIsFoundByItsImageOrItsPlace(t *testing.T) {
	t.Parallel()
	needDesktop(t)
	const trigger = "trigger: {adapter: desktop, run: \"" + question + "\"}\n"
	r, p := one(t, trigger+"steps: [snapshot: {name: button, kind: image, of: {role: button, name: Retreat}}, click: Retreat, expect: {exit: 1}]", runner.Options{})
	wantVerdict(t, r, event.Unobserved, event.NoBaseline)
	button, _, err := golden.Decode([]byte(readIn(t, p, r.Snapshots[0].File)))
	screens, _ := filepath.Glob(filepath.Join(p.Root, event.RunsDir, "*", "*-page*.png"))
	if err != nil || len(screens) == 0 {
		t.Fatal(err, screens)
	}
	template := filepath.Join(t.TempDir(), "button.png")
	if err := os.WriteFile(template, pngfile.Encode(button.Image()), 0o600); err != nil {
		t.Fatal(err)
	}
	r, _ = one(t, trigger+fmt.Sprintf("steps: [click: {image: %q}, expect: {exit: 1}]", template), runner.Options{})
	if wantVerdict(t, r, event.Pass, ""); r.FoundBy != event.ByImage {
		t.Errorf("it was found by %s", r.FoundBy)
	}

	var at []image.Rectangle
	for _, path := range screens {
		data, _ := os.ReadFile(path)
		screen, _ := imagematch.Decode(data)
		found, _ := imagematch.LoadTemplate("button", template)
		at = append(at, found.Find(screen)...)
	}
	r, _ = one(t, trigger+fmt.Sprintf("steps: [click: {at: {x: %d, y: %d}}, expect: {exit: 1}]", at[0].Min.X+9, at[0].Min.Y+9), runner.Options{})
	wantVerdict(t, r, event.Pass, "")
	wantIn(t, fmt.Sprint(r.FoundBy, r.Constraints), "coordinates", "by its coordinates")
}

func TestABlinkingCaretNeitherHangsNorShowsInADiff(t *testing.T) {
	t.Parallel()
	needDesktop(t)
	options := runner.Options{Repeat: 2}
	r, _ := one(t, "trigger: {adapter: desktop, run: zenity --entry}\nsteps: [type: abc, snapshot: {name: a, kind: image}, snapshot: {name: b, kind: image}]", options)
	wantVerdict(t, r, event.Unobserved, event.NoBaseline)
	if len(r.Snapshots) != 2 || slices.ContainsFunc(r.Snapshots, func(s event.Snapshot) bool { return s.Doubt != "" }) {
		t.Errorf("the attempts saw different pictures: %+v", r.Snapshots)
	}
}

func eventually(t *testing.T, what string, so func() bool) {
	t.Helper()
	for deadline := time.Now().Add(20 * time.Second); !so(); <-time.After(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("it never came to be that " + what)
		}
	}
}

// personsDisplay starts a display with somebody's window on it, which has the focus.
func personsDisplay(t *testing.T) (name string, display *x11.Display, theirs x11.Window) {
	t.Helper()
	number := strconv.Itoa(60_000 + rand.N(5000))
	background(t, nil, "Xvfb", ":"+number, "-displayfd", "1", "-nolisten", "unix", "-noreset", "-screen", "0", "800x600x24")
	background(t, []string{"DISPLAY=:" + number, "NO_AT_BRIDGE=1", "DBUS_SESSION_BUS_ADDRESS=disabled:"}, "sh", "-c", "echo; exec zenity --entry --title Theirs --width 780 --height 580")
	display, err := x11.Connect(t.Context(), number, "")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(display.Close)
	eventually(t, "their window is there", func() bool {
		all, _ := display.Windows()
		if len(all) > 0 {
			theirs = all[0]
		}
		return len(all) > 0
	})
	display.SetFocus(theirs.ID, false)
	return ":" + number, display, theirs
}

func TestAnExistingDisplayIsSharedAndLeftAsFound(t *testing.T) {
	t.Parallel()
	needDesktop(t)
	options := runner.Options{}
	name, display, theirs := personsDisplay(t)
	pointer, _, _ := display.Pointer()
	trigger := fmt.Sprintf("trigger: {display: %q, run: zenity --entry --title Ours}", name)
	wantAsFound := func(after string) {
		t.Helper()
		all, _ := display.Windows()
		_, focus, _ := display.Focus()
		if at, interference, _ := display.Pointer(); len(all) != 1 || all[0].ID != theirs.ID || focus != theirs.Frame || at != pointer || interference != "" {
			t.Fatalf("after %s, the windows are %v, the focus is on %d, the pointer at %v; %s", after, all, focus, at, interference)
		}
	}
	takeTurns(t, options, trigger, "fill: {role: textbox, with: Zoë}, expect: {role: textbox, value: Zoë}, expect: {absent: Theirs}")
	wantAsFound("two runs")

	r, _ := one(t, trigger+"\nsteps: [click: {at: {x: 20, y: 20}}]", options)
	wantVerdict(t, r, event.Unobserved, event.InputImpossible)
	wantAsFound("a click outside")

	// An interrupt comes in the middle of typing capitals.
	ctx, interrupt := context.WithCancel(t.Context())
	run := start(ctx, t, project(t, files{"c.assay.yaml": trigger + "\ntimeout: 1m\nsteps: [paste: " + strings.Repeat("ZË", 50_000) + "]"}), options)
	eventually(t, "a key is held", func() bool {
		_, interference, _ := display.Pointer()
		return interference != ""
	})
	interrupt()
	wantVerdict(t, run.Wait(nil).Cases[0], event.Unobserved, event.Interrupted)
	wantAsFound("an interrupt")

	options.HoldAtStart = true
	r, _ = whenHeld(t, trigger+"\nsteps: [type: secret]", options, func(run *runner.Run, held event.Held) {
		display.SetFocus(theirs.ID, false)
		run.Resume(held.Case)
	})
	wantVerdict(t, r, event.Unobserved, event.InputImpossible)
	wantIn(t, r.Failure.Observed, "has taken the focus")
	wantAsFound("a lost focus")
}

func TestAFormInOtherToolkits(t *testing.T) {
	t.Parallel()
	onAdapters(t, "desktop")
	modules := map[string]string{"gtk4.py": "gi; gi.require_version('Gtk', '4.0')", "qt.py": "PyQt6"}
	for program, module := range modules {
		t.Run(program, func(t *testing.T) {
			if err := exec.CommandContext(t.Context(), "/usr/bin/python3", "-c", "import "+module).Run(); err != nil {
				lacking(t, "Debian's Python cannot import "+module)
			}
			path, _ := filepath.Abs("testdata/toolkits/" + program)
			r, _ := one(t, fmt.Sprintf(`{timeout: 30s,
				trigger: {adapter: desktop, run: [/usr/bin/python3, %q]}, steps: [
				fill: {label: Name, with: Ada}, check: Gift, click: Erase,
				expect: {text: Erase Ada True, absent: Second page}]}`, path), runner.Options{})
			wantVerdict(t, r, event.Pass, "")
		})
	}
}
