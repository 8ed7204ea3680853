package explore

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/assay/assay/internal/base/pattern"
	"github.com/assay/assay/ptydriver"
	"github.com/assay/assay/ptydriver/screen"
)

// outcome is how a visit ended.
type outcome struct {
	// kind is empty if nothing was shown to be wrong.
	kind    Kind
	summary string
	// mark tells one fault from another, as far as the ending does. exact says that it names a line of source.
	mark  string
	exact bool
	// watched is how long a hang was watched.
	watched time.Duration
	// ignored is set for a program that still reads its keys. It is a key that would otherwise have ended it.
	ignored *input
	// doubt says what was odd about an ending that is no fault.
	doubt string

	route   route
	frame   *screen.Frame
	refused []string
}

func (o outcome) like(other outcome) bool {
	return o.kind != "" && o.kind == other.kind && o.mark == other.mark
}

var (
	aboutLeave = pattern.Lazy(`(?i)permission|not permitted|EACCES|EPERM|read-only|readonly`)
	// errorType matches the start of a message, up to where it may begin to quote data.
	errorType = regexp.MustCompile(`^[^:'"\d\[]*`)
	// onRequest are signals that a program gets when someone asks, as in a process manager.
	onRequest = []syscall.Signal{
		unix.SIGTERM, unix.SIGINT, unix.SIGHUP, unix.SIGKILL, unix.SIGQUIT, unix.SIGUSR1, unix.SIGUSR2,
	}
)

func (v *visit) outcome() outcome {
	o := outcome{route: v.route.with(v.route.inputs), frame: v.HideSecretsOn(v.frame())}
	for _, what := range distinct(v.Refused()) {
		o.refused = append(o.refused, v.HideSecrets(what))
	}
	return o
}

// ending judges a program that has ended.
func (v *visit) ending() outcome {
	o, harm := v.outcome(), v.Session.Harm()
	exit := *v.Session.Observe().Exit
	o.summary = v.HideSecrets(harm.String())
	switch refusal := v.freshRefusal(); {
	case v.askedFor(exit):
		o.doubt = "the program " + exit.Describe() + ", which an input may have asked for"
	case harm.Crash != "" && len(o.refused) > 0 && (refusal != "" || aboutLeave().MatchString(harm.Crash)):
		o.doubt = "the program crashed when the confinement did not let it " + cmp.Or(refusal, o.refused[0]) +
			": " + o.summary
	case v.gaveToChild && harm.Place == "" && o.summary != "":
		o.doubt = "the program ended badly while a child had the terminal"
	case harm.Crash != "":
		o.kind = Crash
		o.mark = harm.Crash
		if o.exact = harm.Place != ""; o.exact {
			o.mark = errorType.FindString(harm.Crash) + " " + harm.Place
		}
	case len(harm.LeftOver) > 0:
		o.kind = DirtyExit
		o.summary = "the program " + exit.Describe() + ", and " + strings.TrimPrefix(o.summary, "it ")
	case v.Session.UnexpectedExit() != nil:
		o.doubt = "the program " + exit.Describe() + ", and reported no crash"
	}
	return o
}

// askedFor reports whether a signal that ended the program may have been sent on purpose: it is a usual one, or the
// screen offered it.
func (v *visit) askedFor(exit ptydriver.Exit) bool {
	if !exit.Killed() || v.Session.UnexpectedExit() == nil {
		return false
	}
	signal := syscall.Signal(exit.Code - 128)
	offered := v.before != nil && strings.Contains(v.before.String(), unix.SignalName(signal))
	return offered || slices.Contains(onRequest, signal)
}

// freshRefusal returns something that the confinement refused for the first time after the last input, or "".
func (v *visit) freshRefusal() string {
	if v.refusalsCleared {
		return ""
	}
	all := v.Refused()
	for _, what := range all[v.refusedBefore:] {
		if !slices.Contains(all[:v.refusedBefore], what) {
			return v.HideSecrets(what)
		}
	}
	return ""
}
