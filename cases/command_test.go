package cases_test

import (
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/assay/assay/cases"
)

func command(t *testing.T, script string) cases.Command {
	t.Helper()
	return *files{"c.assay.yaml": "trigger: {run: " + strconv.Quote(script) + "}"}.load(t).Cases[0].Trigger.Run
}

func TestAFilledValueStaysOneWordInARealShell(t *testing.T) {
	var commands []cases.Command
	for _, script := range []string{
		`printf '[%s]' VALUE`,
		`printf '[%s]' 'VALUE'`,
		`printf '%s' "[VALUE]"`,
		`printf '%s' "$(printf '[%s]' VALUE)"`,
		`: it\'s; printf '[%s]' VALUE "$@"`,
		"# don't\nf() { printf '[%s]' VALUE; }; f other",
		"cat <<END\n[VALUE]\nEND",
		"cat >/dev/null <<-'END'\nit's\n\tEND\n: $((1 << 2)); printf '[%s]' VALUE",
	} {
		commands = append(commands, command(t, strings.ReplaceAll(script, "VALUE", "${{ work }}")))
	}
	pieces := []string{" ", "'", `"`, "\\", "$(echo x)", "`echo x`", "$HOME", ";", "\n", "*", "END", "é", "-n", "#"}
	ctx := t.Context()
	rapid.Check(t, func(t *rapid.T) {
		c := rapid.SampledFrom(commands).Draw(t, "command")
		value := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 6).Draw(t, "value"), "")
		args, err := c.Args(cases.Values{"work": value}, func(string) (string, error) { return "", nil })
		if err != nil {
			t.Fatal(err)
		}
		out, err := exec.CommandContext(ctx, args[0], args[1:]...).CombinedOutput()
		if got := strings.TrimSuffix(string(out), "\n"); err != nil || got != "["+value+"]" {
			t.Fatalf("%s printed %q (%v)", c, out, err)
		}
	})
}

func TestTheProgramThatAScriptStartsWith(t *testing.T) {
	for script, want := range map[string]string{
		"vim file": "vim", "  exec ./app --x": "./app", "seq 3; less": "seq", "app ${{ work }}": "app", "app": "app",
		"cd x && app": "", "exec 3<&0; app": "", "2>log app": "", "A=1 app": "", "app || other": "", "f () { :; }": "", "app${{ work }}": "", "$APP": "", "if true; then :; fi": "",
	} {
		var got string
		_, err := command(t, script).Args(cases.Values{"work": "w"}, func(program string) (string, error) {
			got = program
			return "", nil
		})
		if got != want || err != nil {
			t.Errorf("%s starts with %q (%v), want %q", script, got, err, want)
		}
	}
}

func TestAHoleIsNeverLeftEmpty(t *testing.T) {
	if _, err := command(t, "echo ${{ work }}/x").Args(nil, nil); err == nil {
		t.Error("a missing value was filled in")
	}
}
