// Package adb drives an Android device through the adb command. It follows adb's documented output,
// and has not been tried on a device.
package adb

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/assay/assay/runner/backend"
	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/runner/internal/helper"
	"github.com/assay/assay/runner/internal/lock"
)

// Backend reaches devices.
type Backend struct{ Host *helper.Host }

// Info implements backend.Backend.
func (Backend) Info() backend.Info {
	return backend.Info{
		Name: "adb", Plane: event.D4, Evidence: "view tree, pixels", Realism: "an Android device", Cost: "seconds for each step", Parallel: "one case per device",
		Untried:      "not tried on a device",
		Capabilities: []backend.Capability{backend.Devices, backend.Structure, backend.Layout, backend.Pixels, backend.Typing, backend.Keyboard, backend.Pointer},
	}
}

func (b Backend) program() (string, error) {
	path, err := b.Host.Find("ASSAY_ADB", "adb")
	if err != nil {
		err = fmt.Errorf("%w; install Android's platform tools (apt install adb)", err)
	}
	return path, err
}

// Available implements backend.Backend.
func (b Backend) Available() error {
	_, err := b.program()
	return err
}

// device is one attempt's turn on a device.
type device struct {
	adb    string
	env    []string
	serial string
	// launched is the package that was started, if one was.
	launched string
	held     io.Closer
	// nodes are those of the last view, by ref, and bounds its screen.
	nodes  map[string]*backend.Node
	bounds backend.Box
}

// run runs adb, and not under a keeper: the server that it may start is everybody's, and is meant to stay.
func (d *device) run(ctx context.Context, args ...string) ([]byte, error) {
	if d.serial != "" {
		args = append([]string{"-s", d.serial}, args...)
	}
	var complaint bytes.Buffer
	cmd := exec.CommandContext(ctx, d.adb, args...)
	cmd.Env = d.env
	cmd.Stderr = &complaint
	cmd.WaitDelay = time.Second
	out, err := cmd.Output()
	switch said := strings.TrimSpace(complaint.String()); {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err == nil || errors.Is(err, exec.ErrWaitDelay):
		return out, nil
	case strings.HasPrefix(said, "adb: ") || strings.HasPrefix(said, "error: "):
		return nil, fmt.Errorf("%w: %.300s", backend.ErrLost, said)
	default:
		return nil, fmt.Errorf("%.300s", cmp.Or(said, strings.TrimSpace(string(out)), "adb failed: "+err.Error()))
	}
}

var (
	plainWord = regexp.MustCompile(`^[\w./,:-]+$`)
	// Older devices exit 0 whatever happens, so what a command prints must tell.
	failure = regexp.MustCompile(`(?m)^(Error\b|java\.lang\.|Exception occurred|.*Unknown command).*`)
)

// shell runs a command on the device. adb hands its arguments to a shell there, so each is quoted.
func (d *device) shell(ctx context.Context, words ...string) error {
	_, err := d.output(ctx, words...)
	return err
}

func (d *device) output(ctx context.Context, words ...string) ([]byte, error) {
	for i, word := range words {
		if !plainWord.MatchString(word) {
			words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	out, err := d.run(ctx, "shell", strings.Join(words, " "))
	if said := failure.Find(out); err == nil && said != nil {
		err = fmt.Errorf("the device said: %.300s", bytes.TrimSpace(said))
	}
	return out, err
}

// pick returns the device that is wanted, or with none named, the only one.
func (d *device) pick(ctx context.Context, wanted string) (string, error) {
	out, err := d.run(ctx, "devices")
	var serials []string
	states := map[string]string{}
	for line := range strings.Lines(string(out)) {
		if serial, state, ok := strings.Cut(strings.TrimSpace(line), "\t"); ok {
			serials = append(serials, serial)
			states[serial] = state
		}
	}
	if wanted == "" && len(serials) == 1 {
		wanted = serials[0]
	}
	switch {
	case err != nil:
		return "", err
	case len(serials) == 0:
		return "", errors.New("adb lists none")
	case !slices.Contains(serials, wanted):
		return "", fmt.Errorf("set trigger.device to one of %s", strings.Join(serials, ", "))
	case states[wanted] != "device":
		return "", fmt.Errorf("adb says that %s is %s", wanted, states[wanted])
	}
	return wanted, nil
}

// Acquire implements backend.Backend.
func (b Backend) Acquire(ctx context.Context, spec backend.Spec) (_ backend.Target, err error) {
	const patience = time.Minute
	d := &device{env: b.Host.Env}
	try := func(what string, do func(context.Context) error) error {
		bounded, cancel := context.WithTimeout(ctx, patience)
		defer cancel()
		if err := do(bounded); err != nil {
			return cmp.Or(context.Cause(ctx), fmt.Errorf("%s %w: %v", what, backend.ErrUnreachable, err)) //nolint:errorlint // its deadline is no interrupt
		}
		return nil
	}
	if d.adb, err = b.program(); err == nil {
		err = try("the device", func(ctx context.Context) (err error) {
			d.serial, err = d.pick(ctx, cmp.Or(spec.Session.Serial, b.Host.Env.Get("ANDROID_SERIAL")))
			return err
		})
	}
	if err == nil {
		d.held, err = lock.Take(ctx, "adb "+d.serial, spec.Session.Waiting)
	}
	if err != nil {
		return backend.Target{}, err
	}
	if app := spec.Session.App; app != "" {
		if err := try("the app "+app, func(ctx context.Context) error { return d.launch(ctx, app) }); err != nil {
			return backend.Target{}, errors.Join(err, d.held.Close())
		}
	}
	return backend.Target{Surface: d}, nil
}

// launch starts an app anew: PACKAGE/ACTIVITY, or a package as its icon would.
func (d *device) launch(ctx context.Context, app string) error {
	var hasActivity bool
	d.launched, _, hasActivity = strings.Cut(app, "/")
	if !hasActivity {
		// monkey would find it too, but also turns the screen's rotation on, and may send an event of its own.
		said, err := d.output(ctx, "cmd", "package", "resolve-activity", "--brief",
			"-a", "android.intent.action.MAIN", "-c", "android.intent.category.LAUNCHER", app)
		if err != nil {
			return err
		}
		words := strings.Fields(string(said))
		if len(words) == 0 || !strings.HasPrefix(words[len(words)-1], app+"/") {
			return fmt.Errorf("the device has no one activity that launches %s; name one, as in %[1]s/.Main", app)
		}
		app = words[len(words)-1]
	}
	return d.shell(ctx, "am", "start", "-W", "-S", "-n", app)
}

func (d *device) Close(ctx context.Context) (err error) {
	if d.launched != "" {
		err = d.shell(ctx, "am", "force-stop", d.launched)
	}
	return errors.Join(err, d.held.Close())
}
