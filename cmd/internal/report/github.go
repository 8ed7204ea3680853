package report

import (
	"fmt"
	"io"
	"path"
	"strings"
	"unicode"

	"github.com/assay/assay/internal/ink"
	"github.com/assay/assay/internal/story"
	"github.com/assay/assay/runner/event"
)

var (
	inMessage  = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	inProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

const (
	// mostTold is how many cases get their story in a summary.
	mostTold = 50
	// mostAnnotations is how many errors GitHub shows for one step.
	mostAnnotations = 10
)

func clip(text string, most int) string {
	if len(text) <= most {
		return text
	}
	return strings.ToValidUTF8(text[:most], "") + "…"
}

// Annotations writes GitHub's workflow commands. prefix is the path of the project's root in the repository.
func Annotations(w io.Writer, s Source, prefix string) error {
	const longest = 4000
	var b strings.Builder
	all := troubled(s.Cases)
	shown := all
	if len(all) > mostAnnotations {
		shown = all[:mostAnnotations-1]
		fmt.Fprintf(&b, "::error title=assay::%d more cases did not pass; see the job's summary, and this step's log\n",
			len(all)-len(shown))
	}
	for _, r := range shown {
		b.WriteString("::error ")
		if at := place(&r); at.File != "" {
			fmt.Fprintf(&b, "file=%s,line=%d,", inProperty.Replace(ink.Safe(path.Join(prefix, at.File))), at.Line)
		}
		fmt.Fprintf(&b, "title=%s::%s\n", inProperty.Replace(ink.Safe(r.ID+" is "+string(r.Verdict))), inMessage.Replace(clip(tell(&r), longest)))
	}
	if s.Verdict != event.Pass && len(all) == 0 && len(s.Cases) > 0 {
		b.WriteString("::error title=assay::" + nothingCounted + "\n")
	}
	_, err := io.WriteString(w, b.String())
	return err
}

// inline puts text in a code span, where nothing is a link, a tag or a mention.
func inline(text string) string {
	text = ink.Safe(text)
	fence := fenceFor(text, 1)
	return fence + " " + text + " " + fence
}

func fenceFor(text string, least int) string {
	fence := strings.Repeat("`", least)
	for strings.Contains(text, fence) {
		fence += "`"
	}
	return fence
}

func word(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || r == '-' {
			return r
		}
		return -1
	}, text)
}

// Markdown writes a summary. It stays well within the megabyte that GitHub takes.
func Markdown(w io.Writer, s Source) error {
	const longestStory, longestNotice = 8000, 1000
	var b strings.Builder
	if s.Shard != nil && len(s.Cases) == 0 {
		_, err := fmt.Fprintf(w, "## assay: shard %s has no cases\n", s.Shard)
		return err
	}
	fmt.Fprintf(&b, "## assay: %s %s\n\n%s, in %s.\n", ink.Symbol(s.Verdict), s.Verdict, plain(story.Counts(s.Cases)), ink.Millis(s.DurationMS))
	all := troubled(s.Cases)
	if s.Verdict != event.Pass && len(all) == 0 {
		b.WriteString("\nThe run is " + string(s.Verdict) + ": " + nothingCounted + ".\n")
	}
	for _, notice := range s.Notices[:min(len(s.Notices), mostTold)] {
		b.WriteString("\n" + inline(clip(notice, longestNotice)) + "\n")
	}
	for _, r := range all[:min(len(all), mostTold)] {
		text := clip(tell(&r), longestStory)
		fmt.Fprintf(&b, "\n### %s %s\n\n%s (%s)", ink.Symbol(r.Verdict), inline(r.ID), word(string(r.Verdict)), word(string(r.Reason)))
		if at := place(&r); at.File != "" {
			b.WriteString(" at " + inline(at.String()))
		}
		fmt.Fprintf(&b, "\n\n%stext\n%s\n%[1]s\n", fenceFor(text, 3), text)
	}
	if more := len(all) - mostTold; more > 0 {
		fmt.Fprintf(&b, "\nAnd %d more that did not pass.\n", more)
	}
	_, err := io.WriteString(w, b.String())
	return err
}
