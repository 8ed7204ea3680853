package callhold

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
)

// namer gives processes and files names that are the same in the next attempt.
type namer struct {
	particulars *strings.Replacer
	redact      func(string) string
}

// varying stands for the part of a name that differs between attempts.
const varying = "*"

func newNamer(plan Plan) *namer {
	const shortest = 4 // a shorter text may be there by chance
	texts := slices.Clone(plan.Particulars)
	slices.SortFunc(texts, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	pairs := []string{plan.Work + "/", ""}
	for _, text := range texts {
		if len(text) >= shortest {
			pairs = append(pairs, text, varying)
		}
	}
	return &namer{particulars: strings.NewReplacer(pairs...), redact: plan.Redact}
}

var (
	// temporary matches the random end of a temporary file's name.
	temporary = regexp.MustCompile(`(?i)(tmp[._-]?(?:[a-z]{1,4}[._-])?|temp[._-])\w{6,}`)
	// numbered matches a word that holds a pid, a port, a time or a hash.
	numbered = regexp.MustCompile(`\w*\d{3,}\w*|\b[0-9a-f]{16,}\b`)
)

// steady leaves out of a name what may differ in another attempt, and what is not fit to show.
func (n *namer) steady(text string) string {
	const longest = 80
	text = n.particulars.Replace(n.redact(text))
	text = temporary.ReplaceAllString(text, "${1}"+varying)
	text = numbered.ReplaceAllLiteralString(text, varying)
	text = strings.Join(strings.Fields(text), " ")
	if len(text) > longest {
		return strings.ToValidUTF8(text[:longest], "") + "…"
	}
	return text
}

// command names a process by its command line. Where a program is installed is no part of its name.
func (n *namer) command(args []string) string { return n.steady(shortCommand(args)) }

func shortCommand(args []string) string {
	words := slices.Clone(args)
	for i, word := range words {
		if path.IsAbs(word) {
			words[i] = path.Base(word)
		}
	}
	return strings.Join(words, " ")
}
