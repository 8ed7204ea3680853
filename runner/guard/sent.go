package guard

import (
	"bytes"
	"encoding/json"
	"io"
	"mime"
	"mime/multipart"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"
)

// sent has the values in a request's query and body, by their plain names.
type sent map[string][]sentValue

type sentValue struct {
	text string
	// within has the plain names of the objects that hold it, from the outside in.
	within []string
}

var punctuation = regexp.MustCompile(`[^\pL\pN]+`)

// plainName makes customer_id and customerId the same.
func plainName(name string) string { return strings.ToLower(punctuation.ReplaceAllString(name, "")) }

func (s sent) add(path []string, text string) {
	if n := len(path) - 1; n >= 0 {
		s[path[n]] = append(s[path[n]], sentValue{text, slices.Clone(path[:n])})
	}
}

// pathOf splits the name of a field, which may be such as post[title] or post.title.
func pathOf(name string) (path []string) {
	for _, part := range strings.FieldsFunc(name, func(r rune) bool { return r == '[' || r == ']' || r == '.' }) {
		path = append(path, plainName(part))
	}
	return path
}

func (s sent) addField(name, text string) { s.add(pathOf(name), text) }

// addQuery takes the arguments that are written out in a GraphQL request.
func (s sent) addQuery(text string) {
	document, err := parser.ParseQueryWithTokenLimit(&ast.Source{Input: text}, mostTokens)
	if err != nil {
		return
	}
	for _, operation := range document.Operations {
		for _, selection := range operation.SelectionSet {
			if field, ok := selection.(*ast.Field); ok {
				for _, argument := range field.Arguments {
					s.addArgument([]string{plainName(argument.Name)}, argument.Value)
				}
			}
		}
	}
}

func (s sent) addArgument(path []string, value *ast.Value) {
	for _, child := range value.Children {
		s.addArgument(slices.Concat(path, pathOf(child.Name)), child.Value)
	}
	if len(value.Children) == 0 && value.Kind != ast.Variable && value.Kind != ast.NullValue {
		s.add(path, value.Raw)
	}
}

func (s sent) addForm(form string) {
	fields, _ := url.ParseQuery(form) // what can be read is compared
	for name, texts := range fields {
		for _, text := range texts {
			s.addField(name, text)
		}
	}
}

func (s sent) addJSON(path []string, data json.RawMessage) {
	const deepest = 8
	var object map[string]json.RawMessage
	var list []json.RawMessage
	var text string
	switch {
	case len(path) > deepest || string(data) == "null":
	case json.Unmarshal(data, &object) == nil:
		for name, value := range object {
			s.addJSON(append(path, plainName(name)), value)
		}
	case json.Unmarshal(data, &list) == nil:
		for _, item := range list {
			if !bytes.HasPrefix(item, []byte("[")) {
				s.addJSON(path, item)
			}
		}
	case json.Unmarshal(data, &text) == nil:
		s.add(path, text)
	default:
		s.add(path, string(data))
	}
}

func (r request) boundary() string {
	_, about, _ := mime.ParseMediaType(r.header.Get("Content-Type")) // without one there is no boundary
	return about["boundary"]
}

func (r request) sent() sent {
	s := sent{}
	s.addForm(r.url.RawQuery)
	switch {
	case r.boundary() != "":
		parts := multipart.NewReader(bytes.NewReader(r.body), r.boundary())
		for part, err := parts.NextPart(); err == nil; part, err = parts.NextPart() {
			if text, err := io.ReadAll(part); err == nil && part.FileName() == "" {
				s.addField(part.FormName(), string(text))
			}
		}
	case json.Valid(r.body):
		s.addJSON(nil, r.body)
		for _, query := range s["query"] {
			s.addQuery(query.text)
		}
	default:
		s.addForm(string(r.body))
	}
	return s
}

// envelopes are the names of objects that only wrap a record.
var envelopes = strings.Fields("data attributes fields input variables params payload record values set where patch")

// own returns the values with a name that are the record's own, and not those of a related one such as its author.
func (s sent) own(name string, nouns []string) (texts []string) {
	foreign := func(holder string) bool { return !slices.Contains(envelopes, holder) && !isNoun(holder, nouns) }
	for _, v := range s[name] {
		if !slices.ContainsFunc(v.within, foreign) {
			texts = append(texts, v.text)
		}
	}
	return texts
}

// anywhere returns the values whose path ends as a name such as customer or note[customer_id] says. Of an object, it
// returns the id.
func (s sent) anywhere(name string) (texts []string) {
	for _, path := range [][]string{pathOf(name), pathOf(name + ".id"), pathOf(name + ".data.id")} {
		if len(path) == 0 {
			continue
		}
		holders := path[:len(path)-1]
		for _, v := range s[path[len(holders)]] {
			if slices.Equal(v.within[max(len(v.within)-len(holders), 0):], holders) {
				texts = append(texts, v.text)
			}
		}
	}
	return texts
}

func isNoun(word string, nouns []string) bool {
	singular := func(noun string) string { return strings.TrimSuffix(plainName(noun), "s") }
	return slices.ContainsFunc(nouns, func(noun string) bool { return singular(noun) == singular(word) })
}
