package cases

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Command is a list of arguments, or a script for sh.
type Command struct {
	// Pos is where it was written. A relative program path starts from that
	// file's folder.
	Pos Pos

	args   []Text
	script Text
}

func (c Command) String() string {
	if c.args == nil {
		return strings.TrimSpace(c.script.String())
	}
	words := make([]string, len(c.args))
	for i, arg := range c.args {
		if words[i] = arg.String(); words[i] == "" || strings.ContainsAny(words[i], " \t\n\"'") {
			words[i] = strconv.Quote(words[i])
		}
	}
	return strings.Join(words, " ")
}

// Args returns the arguments to start the command with.
//
// locate is given the name of the program, if that can be told, and returns
// the path to use in its place or "" to leave it.
//
// A filled value never becomes part of a script. It reaches sh as an argument
// and is put in as a quoted variable, so whatever it holds stays one word.
func (c Command) Args(values Values, locate func(program string) (string, error)) ([]string, error) {
	if c.args != nil {
		return c.fillArgs(values, locate)
	}
	parts := c.script.parts
	if start, end := firstProgram(parts); end > 0 {
		text := parts[0].text
		path, err := locate(text[start:end])
		if err != nil {
			return nil, err
		}
		if path != "" {
			parts = append([]part{{written, text[:start]}, {filled, path}, {written, text[end:]}}, parts[1:]...)
		}
	}
	return shellArgs(parts, values)
}

func (c Command) fillArgs(values Values, locate func(string) (string, error)) (args []string, err error) {
	args = make([]string, len(c.args))
	for i, arg := range c.args {
		if args[i], err = arg.Fill(values); err != nil {
			return nil, err
		}
	}
	path, err := locate(args[0])
	if path != "" {
		args[0] = path
	}
	return args, err
}

var (
	leadingWord = regexp.MustCompile(`^\s*(?:exec +)?([A-Za-z_./][\w./+-]*)(?:[ \t]*(?:$|[\n;|&<>])|[ \t]+[^(\s])`)
	shellWords  = strings.Fields(`. alias bg break case cd command continue echo eval exec exit export false fg for
		function getopts hash if jobs kill local printf pwd read readonly return set shift test times trap true type
		ulimit umask unalias unset until wait while`)
)

// firstProgram returns where a script names the program that it starts with.
// It returns zeros for a script that starts otherwise, or that has a fallback.
func firstProgram(parts []part) (start, end int) {
	if len(parts) == 0 || parts[0].kind != written {
		return 0, 0
	}
	text := parts[0].text
	if len(parts) > 1 {
		text += "$" // a word that runs into a hole is not whole
	}
	at := leadingWord.FindStringSubmatchIndex(text)
	if at == nil || slices.Contains(shellWords, text[at[2]:at[3]]) ||
		slices.ContainsFunc(parts, func(p part) bool { return strings.Contains(p.text, "||") }) {
		return 0, 0
	}
	return at[2], at[3]
}

func shellArgs(parts []part, values Values) ([]string, error) {
	var script, prelude strings.Builder
	var filledIn []string
	var scanner shellScanner
	for _, p := range parts {
		if p.kind == written {
			scanner.scan(p.text)
			script.WriteString(p.text)
			continue
		}
		value, err := p.value(values)
		if err != nil {
			return nil, err
		}
		filledIn = append(filledIn, value)
		name := "assay_" + strconv.Itoa(len(filledIn))
		reference, ok := scanner.reference(name)
		if !ok {
			return nil, errors.New("a value cannot be filled into a quoted here-document; remove the quotes from its delimiter")
		}
		script.WriteString(reference)
		fmt.Fprintf(&prelude, "%s=${%d}; ", name, len(filledIn))
	}
	if len(filledIn) == 0 {
		return []string{"/bin/sh", "-c", script.String()}, nil
	}
	return append([]string{"/bin/sh", "-c", prelude.String() + "set --; " + script.String(), "sh"}, filledIn...), nil
}
