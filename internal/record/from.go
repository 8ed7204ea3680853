package record

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/internal/asciicast"
	"github.com/assay/assay/internal/draft"
	"github.com/assay/assay/internal/ink"
	"github.com/assay/assay/ptydriver/screen"
)

// Limits on a file to make a draft from.
const (
	mostSourceBytes = 64 << 20
	mostCues        = 20_000
	longestSleep    = 30 * time.Second
)

// source is a tape or an asciicast, in the recorder's terms.
type source struct {
	// command is empty if the input is typed into the shell, which is empty if that is not known either.
	command, shell string
	size           screen.Size
	env            []cases.Setting
	requires       []string
	cues           []cue
	leftOut        []string
}

// cue is one thing to do: to sleep, to wait for a pattern, or else to give the input.
type cue struct {
	Input
	sleep time.Duration
	wait  *wait
}

type wait struct {
	pattern *regexp.Regexp
	// onCursorRow keeps the search to that row.
	onCursorRow bool
	timeout     time.Duration
}

func (s *source) leaveOut(format string, args ...any) {
	if what := fmt.Sprintf(format, args...); !slices.Contains(s.leftOut, what) {
		s.leftOut = append(s.leftOut, what)
	}
}

func (s *source) give(inputs ...Input) {
	for _, input := range inputs {
		s.cues = append(s.cues, cue{Input: input})
	}
}

func (s *source) sleep(d time.Duration) {
	if d > longestSleep {
		s.leaveOut("all but %s of a longer pause", longestSleep)
	}
	s.cues = append(s.cues, cue{sleep: min(d, longestSleep), Input: Input{Kind: nothing}})
}

func readSource(path, dir string) (*source, error) {
	if info, err := os.Stat(path); err == nil && info.Size() > mostSourceBytes {
		return nil, fmt.Errorf("it is larger than %d MB", mostSourceBytes>>20)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	if data, _, err = transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data); err != nil {
		return nil, err
	}
	var s *source
	cast, err := asciicast.Parse(data)
	if err == nil {
		s, err = castSource(cast)
	} else if errors.Is(err, asciicast.ErrNotCast) {
		s, err = tapeSource(string(data), dir)
	}
	if err == nil && len(s.cues) > mostCues {
		err = errTooLong
	}
	return s, err
}

var errTooLong = fmt.Errorf("it has more than %d keys and pauses", mostCues)

// From plays a VHS tape, or an asciicast that has input, to its program, and saves that as a draft. A command or a
// size in the options replaces the file's. playing is called once the file has been read.
func From(ctx context.Context, path string, options Options, playing func()) (draft.Saved, error) {
	name := filepath.Base(path)
	s, err := readSource(path, options.Dir)
	if err == nil {
		err = s.complete(&options, name)
	}
	if err != nil {
		return draft.Saved{}, fmt.Errorf("%s: %w", name, err)
	}
	r, err := New(options)
	if err != nil {
		return draft.Saved{}, err
	}
	playing()
	if err := s.play(ctx, r); err != nil {
		return draft.Saved{}, fmt.Errorf("%s: %w", name, err)
	}
	r.origin = "Made from " + name
	r.draft.Scenario = "What " + name + " does"
	for _, what := range s.leftOut {
		r.draft.Remarks = append(r.draft.Remarks, "Left out: "+what+".")
	}
	r.draft.Doubts = r.tape.shellComplaints()
	saved, err := r.Save(ctx)
	saved.LeftOut = s.leftOut
	return saved, err
}

// shells start each shell without the user's files, and with the prompt that tapes expect.
var shells = map[string]struct {
	command []string
	prompt  string
}{
	"bash": {[]string{"bash", "--noprofile", "--norc"}, "PS1"},
	"sh":   {[]string{"sh"}, "PS1"},
	"zsh":  {[]string{"zsh", "--no-rcs"}, "PROMPT"},
	"fish": {[]string{
		"fish", "--no-config", "--private", "-C", `set fish_greeting; function fish_prompt; echo -n "> "; end`,
	}, ""},
}

// complete fills in the options that were not given.
func (s *source) complete(options *Options, name string) error {
	shell, known := shells[filepath.Base(s.shell)]
	switch {
	case len(options.Command) > 0:
	case s.command != "":
		options.Command = []string{s.command}
	case s.shell == "":
		return errors.New("it does not say which program it is of; name that after --")
	case !known:
		return fmt.Errorf("assay does not know how to start the shell %q; give its command after --", s.shell)
	default:
		options.Command = shell.command
		if shell.prompt != "" {
			options.env = []cases.Setting{{Name: shell.prompt, Value: "> "}}
		}
	}
	if options.Size == (screen.Size{}) {
		options.Size = s.size
	}
	options.env = append(options.env, s.env...)
	options.requires = s.requires
	options.usualID = strings.TrimSuffix(name, filepath.Ext(name))
	options.files = s.typedWords()
	return options.Size.Validate()
}

// typedWords returns the words that may name files.
func (s *source) typedWords() []string {
	var typed strings.Builder
	for _, c := range s.cues {
		text := take{Input: c.Input}.text()
		if text == "" && c.Kind == Press {
			text = " "
		}
		typed.WriteString(text)
	}
	return strings.FieldsFunc(typed.String(), func(r rune) bool { return strings.ContainsRune(" \t\n\"'<>|;&()=", r) })
}

// player gives a source's cues to a program.
type player struct {
	inputs  chan Input
	latest  atomic.Pointer[screen.Frame]
	changed chan struct{}
}

func (s *source) play(ctx context.Context, r *Recording) error {
	p := &player{inputs: make(chan Input), changed: make(chan struct{}, 1)}
	playing, stop := context.WithCancel(ctx)
	defer stop()
	done := make(chan error, 1)
	go func() { done <- p.play(playing, s.cues) }()
	err := r.Play(ctx, p.inputs, func(f *screen.Frame) {
		p.latest.Store(f)
		select {
		case p.changed <- struct{}{}:
		default:
		}
	})
	stop()
	if waitErr := <-done; err != nil || waitErr != nil || ctx.Err() != nil {
		return errors.Join(err, waitErr, ctx.Err())
	}
	given := len(slices.DeleteFunc(slices.Clone(s.cues), func(c cue) bool { return c.Kind == nothing }))
	if missed := given - len(r.tape.takes); missed > 0 && r.tape.exit != nil {
		s.leaveOut("%s, as the program had ended", ink.Count(missed, "input"))
	} else if missed > 0 {
		s.leaveOut("%s that the program did not take", ink.Count(missed, "input"))
	}
	return nil
}

// play ends early, and without an error, when ctx does.
func (p *player) play(ctx context.Context, cues []cue) error {
	defer close(p.inputs)
	send := func(input Input) {
		select {
		case p.inputs <- input:
		case <-ctx.Done():
		}
	}
	// Each sleep and wait counts from when the program has been given all that came before.
	send(Input{Kind: nothing, patient: true})
	afterEnter := true
	for _, c := range cues {
		if c.Kind == nothing || c.wait != nil {
			send(Input{Kind: nothing})
		}
		if err := p.pause(ctx, c); err != nil {
			return err
		}
		if c.Kind != nothing {
			c.patient = afterEnter
			afterEnter = c.Kind == Press && character(c.Key) == ""
			send(c.Input)
		}
	}
	send(Input{Kind: nothing, patient: true})
	return nil
}

func (p *player) pause(ctx context.Context, c cue) error {
	limit := c.sleep
	if c.wait != nil {
		limit = c.wait.timeout
	}
	for over := time.After(limit); c.wait == nil || !c.wait.matches(p.latest.Load()); {
		select {
		case <-p.changed:
		case <-ctx.Done():
			return nil
		case <-over:
			if c.wait == nil {
				return nil
			}
			return fmt.Errorf("it waits for /%s/, which did not come in %s. The screen has:\n%s",
				c.wait.pattern, limit, p.latest.Load())
		}
	}
	return nil
}

func (w *wait) matches(f *screen.Frame) bool {
	if f == nil {
		return false
	}
	if w.onCursorRow {
		return w.pattern.MatchString(f.Rows[f.Cursor.Row].String())
	}
	return w.pattern.MatchString(f.String())
}

var complaint = regexp.MustCompile(
	`(?m)^(?:ba|z|fi)?sh: .*(?:not found|No such file or directory|Unknown command|no such file).*$`)

// shellComplaints tells of commands that could not be run, since the draft then checks only the complaint.
func (t *tape) shellComplaints() (doubts []string) {
	for _, take := range t.takes {
		for _, line := range complaint.FindAllString(take.after.String(), -1) {
			if doubt := fmt.Sprintf("the shell said %q", line); !slices.Contains(doubts, doubt) {
				doubts = append(doubts, doubt)
			}
		}
	}
	return doubts
}
