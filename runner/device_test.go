package runner_test

import (
	"encoding/json"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/assay/assay/runner"
	"github.com/assay/assay/runner/event"
)

func needPrograms(t *testing.T, names ...string) {
	t.Helper()
	for _, name := range names {
		if _, err := exec.LookPath(name); err != nil {
			lacking(t, err.Error())
		}
	}
}

// withDevice returns options for a stand-in for adb, and the folder that has the device's files. Each
// device has a serial of its own, as locks are the whole machine's.
func withDevice(t *testing.T) (runner.Options, string) {
	t.Helper()
	needPrograms(t, "python3")
	adb, _ := filepath.Abs("../testdata/android/adb")
	dir := t.TempDir()
	return runner.Options{Env: append(os.Environ(), "ASSAY_ADB="+adb, "DEVICE="+dir, "DEVICES="+dir+"=device")}, dir
}

func TestTextSurvivesADevicesShell(t *testing.T) {
	t.Parallel()
	const text = `-it's 100%s "$HOME" $(touch owned); a\b|c & *` + "`id` %"
	options, dir := withDevice(t)
	quoted, _ := json.Marshal(text)
	r, p := one(t, fmt.Sprintf(`
trigger: {app: org.example.notes/.Main}
steps:
  - fill: {label: Note, with: %s}
  - type: " #~"
  - check: Pin
  - click: {role: button, name: Save}
  - expect: Saved
  - press: esc
oracles: [{file: %s/saved, equals: %s}]`, quoted, dir, strings.TrimSuffix(string(quoted), `"`)+` #~ (pinned)"`), options)
	wantVerdict(t, r, event.Pass, "")
	log, _ := os.ReadFile(dir + "/log")
	wantIn(t, string(log), "KEYCODE_BACK\nam force-stop org.example.notes\n")
	wantIn(t, fmt.Sprint(r.Session, r.Constraints), "existing", "not tried on a device")

	var record event.StepRecord
	records, _ := filepath.Glob(filepath.Join(p.Root, event.RunsDir, "*", "*-step*.json"))
	if len(records) != 6 {
		t.Fatalf("the records are %v", records)
	}
	data, _ := os.ReadFile(records[3])
	if json.Unmarshal(data, &record) != nil || record.FoundBy != event.BySelector || record.Points[0] != (event.Place{X: 100, Y: 125}) || readIn(t, p, record.Before) == readIn(t, p, record.After) {
		t.Errorf("the click's record is %s", data)
	}
}

func TestADeviceThatCannotShowOrTake(t *testing.T) {
	t.Parallel()
	for content, reason := range map[string]event.Reason{
		"trigger: {app: org.example.game}\nsteps: [expect: {absent: Error}]":                                            event.ViewPartial,
		"trigger: {app: org.example.game}\nsteps: [expect: {role: button, timeout: 100ms}]":                             event.ViewPartial,
		"trigger: {app: org.example.notes}\nsteps: [expect: {role: button, name: Quit, timeout: 100ms}]":                event.Mismatch,
		"trigger: {app: org.example.notes}\nsteps: [type: Zoë]":                                                         event.InputImpossible,
		"trigger: {app: org.example.notes}\nsteps: [run: 'touch $DEVICE/unplugged', expect: Saved]\npass_env: [DEVICE]": event.AdapterFailed,
		"trigger: {app: org.other}\nsteps: [expect: x]":                                                                 event.Unreachable,
		"trigger: {app: org.other/.Main}\nsteps: [expect: x]":                                                           event.Unreachable,
		"trigger: {device: another}\nsteps: [expect: x]":                                                                event.Unreachable,
	} {
		t.Run("", func(t *testing.T) {
			t.Parallel()
			options, _ := withDevice(t)
			r, _ := one(t, content, options)
			wantVerdict(t, r, reason.Info().Verdict, reason)
		})
	}
}

// takeTurns runs a case in two runs at once. Its steps may use alone, which fails if the other is between the same two.
func takeTurns(t *testing.T, options runner.Options, trigger, step string) {
	t.Helper()
	inside := filepath.Join(t.TempDir(), "inside")
	content := fmt.Sprintf("%s\nsteps: [run: [mkdir, %q], %s, run: [rmdir, %[2]q]]", trigger, inside, step)
	var reports [2]event.Report
	var both sync.WaitGroup
	for i := range reports {
		run := start(t.Context(), t, project(t, files{"c.assay.yaml": content}), options)
		both.Go(func() { reports[i] = run.Wait(nil) })
	}
	both.Wait()
	for _, report := range reports {
		wantVerdict(t, report.Cases[0], event.Pass, "")
	}
	wantIn(t, fmt.Sprint(reports[0].Notices, reports[1].Notices), "waits for its session")
}

func TestRunsTakeTurnsOnADevice(t *testing.T) {
	t.Parallel()
	options, _ := withDevice(t)
	takeTurns(t, options, "trigger: {app: org.example.notes}", "expect: No notes")
}

// runningMachine starts a machine that waits at its boot prompt, behind a password, and returns its port.
func runningMachine(t *testing.T, password string) int {
	t.Helper()
	needPrograms(t, "qemu-system-x86_64", "tesseract")
	free, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	port := free.Addr().(*net.TCPAddr).Port
	_ = free.Close()
	background(t, nil, "qemu-system-x86_64", "-accel", "tcg", "-m", "32", "-nic", "none", "-display", "none", "-boot", "menu=on,splash-time=65000", "-qmp", "stdio",
		"-object", "secret,id=p,data="+password, "-vnc", fmt.Sprintf("127.0.0.1:%d,password-secret=p", port-5900))
	eventually(t, "the machine listens", func() bool {
		conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", free.Addr().String())
		return err == nil && conn.Close() == nil
	})
	return port
}

func TestAMachineBehindAPassword(t *testing.T) {
	t.Parallel()
	port, options := runningMachine(t, password[:8]), runner.Options{Env: append(os.Environ(), "VNC="+password[:8], "WRONG=another")}
	trigger := func(secret string) string {
		return fmt.Sprintf("timeout: 20s\nsecrets: [%s]\ntrigger: {endpoint: 'vnc://localhost:%d', password: '${{ secrets.%[1]s }}'}", secret, port)
	}
	takeTurns(t, options, trigger("VNC"), "expect: Press ESC for boot menu")
	for content, reason := range map[string]event.Reason{
		trigger("WRONG") + "\nsteps: [expect: SeaBIOS]":                     event.Unreachable,
		trigger("VNC") + "\nsteps: [expect: Press ESC]":                     event.WeakEvidence,
		trigger("VNC") + "\nsteps: [expect: {text: Welcome, timeout: 1ms}]": event.WeakEvidence,
		trigger("VNC") + "\nsteps: [expect: {settled: true}]":               event.NoCheck,
	} {
		r, _ := one(t, content, options)
		wantVerdict(t, r, reason.Info().Verdict, reason)
	}
	r, heard, _ := withModel(t, fmt.Sprintf("trigger: {adapter: vnc, endpoint: '127.0.0.1::%d', password: %s}\nsteps: [act: Open the menu]", port, password[:8]),
		scripted(`press {"key": "esc"}`, achieved))
	wantVerdict(t, r, event.Unobserved, event.ModelUnchecked)
	wantIn(t, heard[1].observation(), "read from pixels", "Select boot device")
	r, _ = one(t, trigger("VNC")+"\nsteps: [type: '${{ secrets.VNC }}', snapshot: s]", options)
	wantVerdict(t, r, event.Unobserved, event.ViewPartial)
}
