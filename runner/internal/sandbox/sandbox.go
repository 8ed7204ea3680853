// Package sandbox gives each attempt a fresh folder, a fresh HOME and a sealed
// environment. It isolates attempts from each other by convention, and is no
// security boundary.
package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/ptydriver"
)

// Sandbox is one attempt's folders and environment.
type Sandbox struct {
	// Values fills the case's texts. The runner adds to it as the attempt goes on.
	Values cases.Values

	scratch *Scratch
	folders folders
	// cwd is where commands run.
	cwd string
	env Env
}

// New returns an empty sandbox for a case of the project at root.
func (s *Scratch) New(c *cases.Case, root string) (*Sandbox, error) {
	f := <-s.fresh
	if f.err != nil {
		return nil, f.err
	}
	values := cases.Values{"work": f.work, "home": f.home, "handle": f.handle, "dir": c.Dir(), "root": root, "bin": s.Bin()}
	return &Sandbox{Values: values, scratch: s, folders: f, cwd: f.work}, nil
}

// Particular is a text that differs from one attempt, or one machine, to the next.
type Particular struct{ Name, Text string }

// Particulars returns the texts of NamedParticulars.
func (b *Sandbox) Particulars() (texts []string) {
	for _, p := range b.NamedParticulars() {
		texts = append(texts, p.Text)
	}
	return texts
}

// NamedParticulars returns the attempt's folders, its handle, its ports, and what it has captured.
func (b *Sandbox) NamedParticulars() []Particular {
	all := []Particular{
		{"scratch", b.scratch.dir}, {"scratch", filepath.Base(b.scratch.dir)},
		{"work", filepath.Base(b.folders.work)}, {"home", filepath.Base(b.folders.home)},
	}
	for name, value := range b.Values {
		if !strings.HasPrefix(name, "secrets.") && strings.Trim(value, " /") != "" {
			all = append(all, Particular{name, value})
		}
	}
	return all
}

// Dir is where commands run.
func (b *Sandbox) Dir() string { return b.cwd }

// Set adds variables for all that is started from now on.
func (b *Sandbox) Set(vars []cases.Variable) (err error) {
	b.env, err = b.extend(b.env, vars)
	return err
}

// Release gives the folders up for removal.
func (b *Sandbox) Release() {
	b.scratch.used <- b.folders.work
	b.scratch.used <- b.folders.home
}

// Locale is a UTF-8 locale that this kind of system has.
func Locale() string {
	if runtime.GOOS == "darwin" {
		return "en_US.UTF-8"
	}
	return "C.UTF-8"
}

// Prepare sets the environment up from the caller's, and lays the files down.
// The values for secrets and ports must be there already.
func (b *Sandbox) Prepare(c *cases.Case, caller Env, built bool) (err error) {
	b.env = Env{
		"PATH=" + caller.Get("PATH"), "TERM=" + ptydriver.Term, "LANG=" + Locale(), "TZ=UTC", "HOME=" + b.folders.home,
		"ASSAY_DIR=" + c.Dir(), "ASSAY_ROOT=" + b.Values["root"], "ASSAY_WORK=" + b.folders.work, "ASSAY_HANDLE=" + b.folders.handle,
	}
	for _, entry := range caller {
		if name, value, _ := strings.Cut(entry, "="); c.Sandbox.Passes(name) {
			b.env = b.env.With(name, value)
		}
	}
	// A page's zone is its browser's, and need not be its server's.
	if zone := c.Trigger.TimeZone; zone != "" && c.Trigger.Subject != cases.APage {
		if b.env, err = b.env.InZone(zone); err != nil {
			return err
		}
	}
	if b.env, err = b.extend(b.env, c.Sandbox.Env); err != nil {
		return err
	}
	if built {
		b.env = b.env.With("ASSAY_BIN", b.scratch.Bin()).With("PATH", b.scratch.Bin()+string(filepath.ListSeparator)+b.env.Get("PATH"))
	}
	if err := b.lay(c.Sandbox); err != nil {
		return err
	}
	return b.enter(c.Trigger)
}

func (b *Sandbox) extend(env Env, vars []cases.Variable) (Env, error) {
	for _, v := range vars {
		value, err := v.Value.Fill(b.Values)
		if err != nil {
			return nil, err
		}
		env = env.With(v.Name, value)
		if v.Unset {
			at := env.find(v.Name)
			env = slices.Concat(env[:at], env[at+1:])
		}
	}
	return env, nil
}

func (b *Sandbox) lay(spec cases.Sandbox) error {
	if spec.Fixtures != "" {
		if err := os.CopyFS(b.folders.work, os.DirFS(spec.Fixtures)); err != nil {
			return fmt.Errorf("cannot copy the fixtures: %w", err)
		}
	}
	for _, f := range spec.Files {
		if err := b.write(f); err != nil {
			return fmt.Errorf("cannot write %s: %w", f.Path, err)
		}
	}
	return nil
}

// write goes through an os.Root, so that a link among the fixtures cannot lead
// it outside.
func (b *Sandbox) write(f cases.File) error {
	content, err := f.Content.Fill(b.Values)
	if err != nil {
		return err
	}
	dir := b.folders.work
	mode := fs.FileMode(0o644)
	if f.InHome {
		dir = b.folders.home
	}
	if f.Executable {
		mode = 0o755
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	if err := root.MkdirAll(filepath.Dir(f.Path), 0o755); err != nil || strings.HasSuffix(f.Path, "/") {
		return err
	}
	if err := root.WriteFile(f.Path, []byte(content), mode); err != nil {
		return err
	}
	return root.Chmod(f.Path, mode)
}

func (b *Sandbox) enter(t cases.Trigger) error {
	if t.Cwd.IsZero() {
		return nil
	}
	dir, err := t.Cwd.Fill(b.Values)
	if err != nil {
		return err
	}
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(t.CwdBase, dir)
	}
	b.cwd = filepath.Clean(dir)
	if strings.HasPrefix(b.cwd, b.scratch.dir+"/") {
		return os.MkdirAll(b.cwd, 0o755)
	}
	if info, err := os.Stat(b.cwd); err != nil || !info.IsDir() {
		return errors.New("trigger.cwd is not a folder: " + b.cwd)
	}
	return nil
}

// Command makes a case's command ready to start, with some more variables.
func (b *Sandbox) Command(c cases.Command, vars []cases.Variable) (ptydriver.Command, error) {
	env, err := b.extend(b.env, vars)
	if err != nil {
		return ptydriver.Command{}, err
	}
	// What the case itself put in its fresh folder comes before a namesake beside it.
	dirs := []string{filepath.Dir(c.Pos.File), b.cwd}
	if b.cwd == b.folders.work {
		slices.Reverse(dirs)
	}
	return Resolve(c, b.Values, env, b.cwd, dirs...)
}

// ErrNoFolder says that a command's folder is not there.
var ErrNoFolder = errors.New("there is no such folder")

// CommandIn is Command for another folder, which starts from the usual one.
func (b *Sandbox) CommandIn(folder cases.Text, c cases.Command, vars []cases.Variable) (ptydriver.Command, error) {
	if folder.IsZero() {
		return b.Command(c, vars)
	}
	dir, err := folder.Fill(b.Values)
	if err != nil {
		return ptydriver.Command{}, err
	}
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(b.cwd, dir)
	}
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return ptydriver.Command{}, fmt.Errorf("%w: %s", ErrNoFolder, folder)
	}
	env, err := b.extend(b.env, vars)
	if err != nil {
		return ptydriver.Command{}, err
	}
	return Resolve(c, b.Values, env, dir, dir, filepath.Dir(c.Pos.File))
}

// Env is an environment, as "NAME=value" entries.
type Env []string

func (e Env) find(name string) int {
	return slices.IndexFunc(e, func(entry string) bool {
		return len(entry) > len(name) && entry[len(name)] == '=' && entry[:len(name)] == name
	})
}

// Get returns a variable's value, or "".
func (e Env) Get(name string) string {
	if i := e.find(name); i >= 0 {
		return e[i][len(name)+1:]
	}
	return ""
}

// With returns a copy with a variable set.
func (e Env) With(name, value string) Env {
	out := slices.Clone(e)
	if i := e.find(name); i >= 0 {
		out[i] = name + "=" + value
		return out
	}
	return append(out, name+"="+value)
}

// InZone returns a copy that sets the time zone. A program takes a zone that the system lacks for UTC,
// and says nothing, so that is an error here.
func (e Env) InZone(zone string) (Env, error) {
	dir := cmp.Or(e.Get("TZDIR"), "/usr/share/zoneinfo")
	if info, err := os.Stat(filepath.Join(dir, zone)); zone != "UTC" && (err != nil || info.IsDir()) {
		return e, fmt.Errorf("the time zone %s is not in %s; check its spelling, or install tzdata", zone, dir)
	}
	return e.With("TZ", zone), nil
}
