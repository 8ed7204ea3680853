package record_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/assay/assay/cases/key"
	"github.com/assay/assay/internal/draft"
	"github.com/assay/assay/internal/record"
	"github.com/assay/assay/ptydriver/screen"
	"github.com/assay/assay/runner/event"
)

// use records a command. Each of what the person does is "see TEXT", "type TEXT", "press KEY", "paste
// TEXT", "check TEXT" or "finish". Without the last, the program must end by itself.
func use(t *testing.T, dir, command string, does ...string) draft.Saved {
	t.Helper()
	options := record.Options{Dir: dir, Command: []string{command}, Size: screen.Size{Cols: 60, Rows: 10}}
	return useWith(t, options, does...)
}

func need(t *testing.T, program string) {
	t.Helper()
	if _, err := exec.LookPath(program); err != nil && os.Getenv("CI") == "" {
		t.Skip(err)
	}
}

func useWith(t *testing.T, options record.Options, does ...string) draft.Saved {
	t.Helper()
	r, err := record.New(options)
	if err != nil {
		t.Fatal(err)
	}
	inputs, frames, played := make(chan record.Input, 100), make(chan string, 10_000), make(chan error, 1)
	go func() { played <- r.Play(t.Context(), inputs, func(f *screen.Frame) { frames <- f.String() }) }()
	for _, deed := range does {
		switch verb, text, _ := strings.Cut(deed, " "); verb {
		case "see":
			for shown := ""; !strings.Contains(shown, text); {
				select {
				case shown = <-frames:
				case <-time.After(30 * time.Second):
					t.Fatalf("never saw %q, only:\n%s", text, shown)
				}
			}
		case "type":
			for _, r := range text {
				inputs <- record.Input{Key: key.Typing(r)}
			}
		case "press":
			k, _ := key.Parse(text)
			inputs <- record.Input{Key: k}
		case "paste":
			inputs <- record.Input{Kind: record.Paste, Text: text}
		case "click":
			inputs <- record.Input{Kind: record.Click, At: screen.Point{Row: 2, Col: 2}}
		case "wheel":
			inputs <- record.Input{Kind: record.ScrollDown, At: screen.Point{Row: 2, Col: 2}}
		case "drag":
			inputs <- record.Input{Kind: record.Drag, At: screen.Point{}, To: screen.Point{Row: 2, Col: 3}}
		case "resize":
			size, _ := screen.ParseSize(text)
			inputs <- record.Input{Kind: record.Resize, Size: size}
		case "check":
			inputs <- record.Input{Kind: record.Check, Text: text}
		case "finish":
			close(inputs)
		}
	}
	if err := <-played; err != nil {
		t.Fatal(err)
	}
	saved, err := r.Save(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	if left, _ := filepath.Glob(filepath.Join(options.Dir, ".*")); len(left) > 0 {
		t.Errorf("it left %v", left)
	}
	return saved
}

func folder(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func wantDraft(t *testing.T, saved draft.Saved, verdict event.Verdict, has, lacks []string) {
	t.Helper()
	data, err := os.ReadFile(saved.Path)
	if err != nil || saved.Replay.Verdict != verdict {
		t.Fatalf("%v %+v %+v\n%s", err, saved.Replay, saved.Replay.Failure, data)
	}
	for _, text := range has {
		if !strings.Contains(string(data), text) {
			t.Errorf("it lacks %s:\n%s", text, data)
		}
	}
	for _, text := range lacks {
		if strings.Contains(string(data), text) {
			t.Errorf("it has %s:\n%s", text, data)
		}
	}
}

func TestRealPrograms(t *testing.T) {
	t.Parallel()
	for command, test := range map[string]struct{ does, has []string }{
		"vim -u NONE -N -c 'set noesckeys' new.txt": {
			[]string{"see new.txt", "type i", "see INSERT", "type h", "see h", "type ellp", "see hellp", "press backspace", "type o", "see hello", "press esc", "type :wq\n"},
			[]string{"press: i\n", "type: hello\n", "expect: {exit: 0}"},
		},
		"less fruit": {
			[]string{"see apple", "type G", "see (END)", "check quince", "type q"},
			[]string{`[cp, "${{ dir }}/fruit", "./fruit"]`, "press: G\n  - expect: quince\n  - press: q\n"},
		},
		"fzf < fruit": {
			[]string{"see 22/22", "type q", "see > q", "type u", "see 1/22", "press enter"},
			[]string{"type: qu\n", "{selected: quince}",
				"{text: quince, mode: {alt_screen: false}}\n  - expect: {exit: 0}"},
		},
	} {
		t.Run(strings.Fields(command)[0], func(t *testing.T) {
			need(t, strings.Fields(command)[0])
			dir := folder(t, map[string]string{"fruit": "apple\n" + strings.Repeat("pear\n", 20) + "quince\n"})
			wantDraft(t, use(t, dir, command, test.does...), event.Pass, test.has, nil)
		})
	}
}

func TestTheMouse(t *testing.T) {
	t.Parallel()
	need(t, "vim")
	dir := folder(t, map[string]string{"fruit": "apple\npear\nquince\n" + strings.Repeat("fig\n", 7) + "lemon\nfig\n"})
	saved := use(t, dir, "vim -u NONE -N -c 'set mouse=a ruler' fruit", "see apple", "click", "see 3,3", "wheel", "see lemon", "finish")
	wantDraft(t, saved, event.Pass, []string{"click: quince", "scroll: {direction: down"}, nil)
}

func TestQuickTypingIsTextWhereDrawingIsOnATimer(t *testing.T) {
	t.Parallel()
	const late = `import os, select, tty
tty.setcbreak(0); os.write(1, b"> "); held = b""
while b"\n" not in held:
    if select.select([0], [], [], 0.016)[0]: held += os.read(0, 99)
    else: os.write(1, held); held = b""`
	need(t, "python3")
	dir := folder(t, map[string]string{"late.py": late})
	wantDraft(t, use(t, dir, "python3 '"+dir+"/late.py'", "see >", "type buy milk", "see milk", "press enter"), event.Pass, []string{"type: "}, []string{"m, i"})
}

func TestAPasswordBecomesASecret(t *testing.T) {
	t.Parallel()
	dir := folder(t, map[string]string{"login": `stty -echo; printf 'Password: '; read a; printf '\nAgain: '; read b; stty echo
[ "$a" = "$b" ] && printf '\nWelcome with %s or %.6s...\nName: ' "$a" "$a"; read name; echo "Bye $name"`})
	saved := use(t, dir, "sh login", "see Password:", "type xylophonq", "press backspace", "type e\n", "see Again:", "paste xylophone", "press enter", "see Name:", "type ${{ me }}\n")
	wantDraft(t, saved, event.Pass, []string{"secrets:\n  - PASSWORD\nsetup", `type: "${{ secrets.PASSWORD }}\n"`, `type: "$${{ me }}\n"`}, []string{"xylo", "phon"})
}

func TestTextThatVariesIsAvoided(t *testing.T) {
	t.Parallel()
	dir := folder(t, map[string]string{"assay.yaml": "timeout: 1s", "job": `echo "Ready at $(date) in $PWD"; read _
echo Done; echo "$(LC_ALL=C tr -dc g-z </dev/urandom | head -c 30)"; read _; LC_ALL=C tr -dc g-z </dev/urandom | head -c 30; echo +++; read _`})
	saved := use(t, dir, "sh job", "see Ready", "press enter", "see Done", "check Done", "press enter", "see +++", "finish")
	wantDraft(t, saved, event.Pass, []string{"expect: Ready at\n  - press: enter\n  - expect: Done\n", "It lacks"}, []string{"exit"})
	if !strings.HasSuffix(saved.Source, "press: enter\n") {
		t.Error(saved.Source)
	}
}

func TestADraftThatDoesNotReplayIsKeptAndSaysSo(t *testing.T) {
	t.Parallel()
	dir := folder(t, map[string]string{"assay.yaml": "timeout: 1s"})
	saved := use(t, dir, `mkdir "$ASSAY_DIR/once" && echo First`)
	wantDraft(t, saved, event.Fail, []string{"NOT proved", "expect: First", "status: draft"}, nil)
}

func TestAQuickSecondClickIsADoubleClick(t *testing.T) {
	t.Parallel()
	need(t, "vim")
	dir := folder(t, map[string]string{"fruit": "apple\npear\nquince\n"})
	saved := use(t, dir, "vim -u NONE -N -c 'set mouse=a showmode' fruit", "see apple", "click", "click", "see VISUAL",
		"finish")
	wantDraft(t, saved, event.Pass, []string{"click: {text: quince, times: 2}", "VISUAL"}, nil)
}
