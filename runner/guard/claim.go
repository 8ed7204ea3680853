package guard

import (
	"cmp"
	"html"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/assay/assay/cases"
)

// shape tells kinds of identifier apart, so that a number is not compared with a word such as "search".
type shape uint8

const (
	aWord shape = iota
	aNumber
	aHash
)

var number, hash = regexp.MustCompile(`^\d+$`), regexp.MustCompile(`^[[:xdigit:]-]{16,}$`)

func shapeOf(text string) shape {
	switch {
	case number.MatchString(text):
		return aNumber
	case hash.MatchString(text):
		return aHash
	}
	return aWord
}

var pathPart = regexp.MustCompile(`[^/#!?&=]+`)

// partsOf splits an address after its host.
func partsOf(address string) []string {
	_, rest, _ := strings.Cut(address, "://")
	_, rest, _ = strings.Cut(rest, "/")
	parts := pathPart.FindAllString(rest, -1)
	for i, part := range parts {
		plain, _ := url.PathUnescape(part) // what cannot be stays as it is
		parts[i] = cmp.Or(plain, part)
	}
	return parts
}

// claim is how a request stands to a task.
type claim struct {
	// confirms says that it names the task's record by an identifier.
	confirms bool
	// otherRecord and otherValues name the fields in which it differs.
	otherRecord, otherValues []string
	// missing names those that are not where the configuration says.
	missing []string
}

// claimOf compares a request with the task, wherever a field can be found in it. seen are screens of the app.
func claimOf(config *cases.Guard, r request, seen []action) (c claim) {
	fields := r.sent()
	var allNouns []string
	for i, f := range config.Task.Record {
		nouns := nounsOf(config, i, seen)
		allNouns = append(allNouns, nouns...)
		others := seenValues(config, f.Name, seen)
		texts, told := toldPlace(config, f.Name, r, fields)
		identifies := told || shapeOf(f.Value) != aWord
		if !told {
			inPath := identitiesInPath(r, f.Value, nouns, others)
			identifies = identifies || len(inPath) > 0
			texts = slices.Concat(inPath, identitiesInBody(f, fields, nouns, r, len(inPath) > 0))
		}
		// A field such as name may be that of something else, unless it is known to be another record's.
		differs := func(text string) bool {
			return !sameWords(text, f.Value) && (identifies || slices.Contains(others, text))
		}
		if slices.ContainsFunc(texts, differs) {
			c.otherRecord = append(c.otherRecord, f.Name)
		} else if identifies && len(texts) > 0 {
			c.confirms = true
		}
	}
	c.otherValues = otherValues(config, r, fields, allNouns)
	for _, f := range config.Sent {
		if texts, _ := toldPlace(config, f.Name, r, fields); len(texts) == 0 && (f.Body != "" || !f.URL.IsZero()) {
			c.missing = append(c.missing, f.Name)
		}
	}
	return c
}

func otherValues(config *cases.Guard, r request, fields sent, nouns []string) (names []string) {
	// A form may wrap its fields in the name of what it makes, as in note[text] to /notes.
	nouns = append(nouns, partsOf(r.place())...)
	for _, f := range config.Task.Values {
		texts, told := toldPlace(config, f.Name, r, fields)
		if !told {
			texts = fields.own(plainName(f.Name), nouns)
		}
		fits := func(text string) bool { return mayMean(text, f.Value) || !told && isCode(text, f.Value) }
		if len(texts) > 0 && !slices.ContainsFunc(texts, fits) {
			names = append(names, f.Name)
		}
	}
	return names
}

// toldPlace returns what a request has where the configuration says that a field is, if it says.
func toldPlace(config *cases.Guard, name string, r request, fields sent) (texts []string, told bool) {
	at := slices.IndexFunc(config.Sent, func(f cases.SentField) bool { return f.Name == name })
	if at < 0 {
		return nil, false
	}
	f := config.Sent[at]
	if pattern, _ := f.URL.Compile(nil); pattern != nil { // loading has compiled it
		for _, match := range pattern.FindAllStringSubmatch(r.url.String(), -1) {
			plain, _ := url.PathUnescape(match[1]) // what cannot be stays as it is
			texts = append(texts, cmp.Or(plain, match[1]))
		}
	}
	if f.Body != "" {
		texts = fields.anywhere(f.Body)
	}
	return texts, true
}

// nounsOf returns what the app may call the record of which a field is the identifier: the field's own name, and
// the word before its value in the address of a page.
func nounsOf(config *cases.Guard, index int, seen []action) []string {
	f := config.Task.Record[index]
	nouns := []string{cmp.Or(strings.TrimSuffix(plainName(f.Name), "id"), "id")}
	for _, a := range seen {
		for _, value := range a.valuesOf(config, f.Name) {
			parts := partsOf(a.href)
			if at := slices.Index(parts, value); at > 0 && !slices.Contains(nouns, parts[at-1]) {
				nouns = append(nouns, parts[at-1])
			}
		}
	}
	return nouns
}

func seenValues(config *cases.Guard, name string, seen []action) (values []string) {
	for _, a := range seen {
		values = append(values, a.valuesOf(config, name)...)
	}
	return values
}

// identitiesInPath returns the parts of the path that follow a noun, and could be an identifier.
func identitiesInPath(r request, wanted string, nouns, seen []string) (found []string) {
	parts := partsOf(r.place())
	for i := 1; i < len(parts); i++ {
		part := strings.TrimSuffix(parts[i], ".json")
		alike := shapeOf(part) == shapeOf(wanted) && shapeOf(wanted) != aWord
		if isNoun(parts[i-1], nouns) && (alike || part == wanted || slices.Contains(seen, part)) {
			found = append(found, part)
		}
	}
	return found
}

// identitiesInBody returns the values under a record's field's name, and under those such as customer_id. A bare id
// is the record's unless the path goes on past the record, as to one of its notes.
func identitiesInBody(f cases.Setting, fields sent, nouns []string, r request, inPath bool) (found []string) {
	parts := partsOf(r.place())
	last := ""
	if len(parts) > 0 {
		last = parts[len(parts)-1]
	}
	names := []string{plainName(f.Name)}
	for _, noun := range nouns {
		singular := strings.TrimSuffix(plainName(noun), "s")
		names = append(names, singular, singular+"id", singular+"ids")
	}
	for _, name := range names {
		switch {
		case name == "id" && inPath && last != f.Value:
		// Where the path names the record, the objects in the body may be its relations.
		case name == "id" || inPath && last == f.Value || shapeOf(f.Value) == aWord:
			found = append(found, fields.own(name, nouns)...)
		default:
			found = append(found, fields.anywhere(name)...)
		}
	}
	if (isNoun(last, nouns) || inPath && last == f.Value) && shapeOf(f.Value) != aWord {
		found = append(found, fields.own("id", nouns)...)
	}
	return slices.DeleteFunc(found, func(text string) bool { return shapeOf(text) != shapeOf(f.Value) || text == "" })
}

func sameWords(a, b string) bool { return slices.Equal(strings.Fields(a), strings.Fields(b)) }

var (
	truths = map[string]bool{
		"true": true, "on": true, "yes": true, "1": true, "false": false, "off": false, "no": false, "0": false,
	}
	tag  = regexp.MustCompile(`</?[a-z][^<>]*>`)
	date = regexp.MustCompile(`^\d{4}-\d\d-\d\d`)
)

// isCode reports whether what is sent cannot be read as the value, as with the number of an option or a date in
// another spelling. That is left to the oracles.
func isCode(text, value string) bool {
	_, textIsNumber := numberIn(text)
	_, valueIsNumber := numberIn(value)
	_, valueIsTruth := truths[strings.ToLower(value)]
	return textIsNumber && !valueIsNumber && !valueIsTruth || shapeOf(text) == aHash && shapeOf(value) != aHash ||
		date.MatchString(text) && (!date.MatchString(value) || len(text) != len(value))
}

// mayMean reports whether what is sent may be the app's way of writing a value.
func mayMean(text, value string) bool {
	a, textIsNumber := numberIn(text)
	b, valueIsNumber := numberIn(value)
	x, textIsTruth := truths[strings.ToLower(text)]
	y, valueIsTruth := truths[strings.ToLower(value)]
	switch {
	case textIsNumber && valueIsNumber:
		return a == b
	case textIsTruth && valueIsTruth:
		return x == y
	case tag.MatchString(text) && !tag.MatchString(value): // from an editor of rich text
		words := func(text string) string { return strings.Join(strings.Fields(text), "") }
		return words(html.UnescapeString(tag.ReplaceAllString(text, ""))) == words(value)
	case !strings.ContainsAny(text, " \n") && plainName(text) != "": // an option such as in_progress
		return plainName(text) == plainName(value)
	}
	return sameWords(text, value)
}

func numberIn(text string) (float64, bool) {
	n, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	return n, err == nil
}
