package record_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/internal/record"
	"github.com/assay/assay/ptydriver/screen"
	"github.com/assay/assay/runner"
	"github.com/assay/assay/runner/event"
)

func runDraft(t *testing.T, dir, id string, times int, env ...string) event.Result {
	t.Helper()
	project, err := runner.Load(dir)
	if err != nil {
		t.Fatal(err)
	}
	c := project.Cases[slices.IndexFunc(project.Cases, func(c *cases.Case) bool { return c.ID == id })]
	options := runner.Options{Repeat: times, Unstored: true, Env: append(os.Environ(), env...)}
	run, err := runner.Start(t.Context(), project, []cases.Selected{{Case: c, Named: true}}, options)
	if err != nil {
		t.Fatal(err)
	}
	return run.Wait(nil).Cases[0]
}

func TestACommitInLazygitPassesUneditedAndCanFail(t *testing.T) {
	t.Parallel()
	need(t, "lazygit")
	dir := folder(t, map[string]string{"assay.yaml": "timeout: 10s\npass_env: [REFUSE]"})
	saved := useWith(t, record.Options{
		Dir: dir, Command: []string{"lazygit"}, Size: screen.Size{Cols: 100, Rows: 30},
		Setup: []string{
			"git init -q -b main; git config user.name tester; git config user.email tester@example.com",
			`git commit -q --allow-empty -m first; echo new > notes`,
			`echo 'test -z "$REFUSE"' > .git/hooks/pre-commit; chmod +x .git/hooks/pre-commit`,
		},
	}, "see Thanks for using", "press enter", "see +new", "press space", "see Staged changes", "type c",
		"see Commit summary", "type a", "see │a ", "type dd my notes", "see add my notes", "press enter",
		"see No changed files", "finish")
	wantDraft(t, saved, event.Pass, []string{"{within: Commits, text: add my notes}"}, []string{"holds without"})
	if r := runDraft(t, dir, saved.ID, 20); r.Verdict != event.Pass {
		t.Errorf("%s: %+v\n%s", r.Verdict, r.Failure, saved.Source)
	}
	r := runDraft(t, dir, saved.ID, 1, "REFUSE=1")
	if r.Verdict == event.Pass || !strings.Contains(r.Failure.Expected, "Commits") {
		t.Errorf("without the commit it gives %s: %+v\n%s", r.Verdict, r.Failure, saved.Source)
	}
}

func TestACheckThatHoldsWithoutItsInputIsNamed(t *testing.T) {
	t.Parallel()
	saved := use(t, folder(t, nil), "echo Ready; read a; echo Done; read a; read a",
		"see Ready", "press enter", "see Done", "check Ready", "check Done", "type x\n", "finish")
	wantDraft(t, saved, event.Pass, []string{"expect: Ready  # holds without", "expect: Done\n"}, nil)
	want := []string{
		`step 3 (expect "Ready") never noticed that step 2 (press enter) was left out`,
		`no check follows step 5 (type "x\n")`,
	}
	if !slices.Equal(saved.Weaknesses(), want) {
		t.Errorf("its weaknesses are %q", saved.Weaknesses())
	}
}

func TestWhatComesByItselfIsNoCheck(t *testing.T) {
	t.Parallel()
	need(t, "python3")
	const program = `import os, select, time, tty
tty.setcbreak(0); os.write(1, b"Start"); began = time.time()
while True:
    if select.select([0], [], [], 0.7)[0]: os.read(0, 9); os.write(1, b"\033[2;1HGot")
    else: os.write(1, b"\033[4;1HThe weather has been loaded\033[6;1HMeter %d" % ((time.time() - began) / 0.7))`
	dir := folder(t, map[string]string{"p.py": program})
	saved := use(t, dir, "python3 p.py", "see Start", "press f2", "see Meter 1", "finish")
	wantDraft(t, saved, event.Pass, []string{"press: f2\n  - expect: Got\n"}, []string{"weather", "Meter"})
}

func TestDragsAndResizes(t *testing.T) {
	t.Parallel()
	need(t, "vim")
	dir := folder(t, map[string]string{"fruit": "apple\npear\nquince\n"})
	saved := use(t, dir, `vim -u NONE -N -c 'set mouse=a ttymouse=sgr showmode ls=2 stl=wide%{&co}' fruit`,
		"see apple", "drag", "see VISUAL", "resize 50x9", "resize 40x8", "see wide40", "finish")
	wantDraft(t, saved, event.Pass,
		[]string{"drag: {from: {at: {row: 1, col: 1}}, to: ", "VISUAL", "resize: 40x8\n  - expect: ", "wide40"}, nil)
}

func TestAHiddenFieldBecomesASecret(t *testing.T) {
	t.Parallel()
	const concealing = `stty raw -echo; printf 'Code: \033[8m'
		for i in 1 2 3 4 5 6 7 8 9; do dd bs=1 count=1 2>&-; done
		head -c1 >/dev/null; printf '\033[m'`
	for name, command := range map[string]string{
		"whiptail": "whiptail --passwordbox Code: 8 40 2>/dev/null",
		"dialog":   "dialog --passwordbox Code: 8 40 2>/dev/null",
		"vim":      `vim -u NONE -N -c 'call inputsecret("Code: ") | q'`,
		"sh":       concealing,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			need(t, name)
			saved := use(t, folder(t, nil), command, "see Code:", "type xylophone", "press enter")
			wantDraft(t, saved, event.Pass, []string{`type: "${{ secrets.PASSWORD }}"`}, []string{"xy", "phon", "x, y"})
		})
	}
}

func TestKeysThatAreCommandsAreNoSecret(t *testing.T) {
	t.Parallel()
	need(t, "whiptail")
	saved := use(t, folder(t, nil),
		"whiptail --checklist 'Keys to the password safe' 10 40 2 one '' 0 two '' 0 2>/dev/null",
		"see two", "press space", "see [*]", "press down", "press space", "press enter")
	wantDraft(t, saved, event.Pass, nil, []string{"secrets"})
}

func TestEachAnswerIsCheckedExactly(t *testing.T) {
	t.Parallel()
	dir := folder(t, map[string]string{"assay.yaml": "pass_env: [WRONG]", "calc": `echo Ready; n=0
while read sum; do n=$((n+1)); printf '%s' $(($sum)); [ "$WRONG" = $n ] && printf 0; echo; done`})
	saved := use(t, dir, "sh calc",
		"see Ready", "type 2+2\n", "type 1+3\n", "type 10-9\n", "type 50*2\n", "see 100", "finish")
	wantDraft(t, saved, event.Pass, nil, []string{"Weak"})
	for _, answer := range []string{"1", "2", "3", "4"} {
		if r := runDraft(t, dir, saved.ID, 1, "WRONG="+answer); r.Verdict == event.Pass {
			t.Errorf("it passes with answer %s wrong:\n%s", answer, saved.Source)
		}
	}
}

func TestAllOfAHiddenFieldIsTheSecret(t *testing.T) {
	t.Parallel()
	need(t, "python3")
	const login = `import os, sys, tty
tty.setraw(0); os.write(1, b"Password: "); text = ""
while (key := os.read(0, 1).decode()) != "\r":
    text += key
    shown = "[hidden]" if sys.argv[1] == "word" else "*" * (len(text) - 1) + key
    os.write(1, b"\r\033[KPassword: " + shown.encode())
sys.exit(text != "Tr0ub4dorZq")`
	typed := []string{"see Password", "type Tr0ub4dorZq", "press enter"}
	for command, does := range map[string][]string{
		"python3 login.py word": typed,
		"python3 login.py last": typed,
		`whiptail --passwordbox Password 8 40 2>out; grep -qx 'Tr0ub.dorZ.' out`: {
			"see Password", "type Tr0ubdorZq", "press left", "press left", "press left", "press left", "press left",
			"type 4", "press enter",
		},
	} {
		need(t, strings.Fields(command)[0])
		dir := folder(t, map[string]string{"login.py": login})
		saved := use(t, dir, command, does...)
		wantDraft(t, saved, event.Pass, []string{"exit: 0"}, []string{": T\n", "*q", "press: 4"})
		if r := runDraft(t, dir, saved.ID, 1, "PASSWORD=Tr0ub4dorZq"); r.Verdict != event.Pass {
			t.Errorf("with the whole password it gives %s:\n%s", r.Verdict, saved.Source)
		}
	}
}

func TestTodaysDateIsNoCheck(t *testing.T) {
	t.Parallel()
	saved := use(t, folder(t, nil), `date '+Open on %A%nWeek %V'; read a`, "see Week", "finish")
	wantDraft(t, saved, event.Pass, []string{"expect: Open on\n"}, nil)
}

func TestAMonitorsReadingsAreNoChecks(t *testing.T) {
	t.Parallel()
	const monitor = `stty -icanon -echo; n=10; while n=$((n+1)); do
printf '\033[H\033[Jup 1:%s\nThe load average is %s\nUsed %s\n%s' $n $n $n "$view"
head -c1 >/dev/null; view=Cores; done`
	saved := use(t, folder(t, map[string]string{"m": monitor}), "sh m", "see Used", "press tab", "see Cores", "finish")
	wantDraft(t, saved, event.Pass, []string{"expect: Cores", "live data"}, []string{"is 1"})
}
