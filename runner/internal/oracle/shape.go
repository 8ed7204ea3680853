package oracle

import (
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/theory/jsonpath"
	"github.com/theory/jsonpath/spec"

	"github.com/assay/assay/cases"
)

// A path that picks nothing from a list or an object has shown that none is there. One that finds
// no such place may be misspelt.
const (
	nothingPicked = "the JSON path picks nothing"
	noSuchPlace   = "the JSON path leads nowhere"
)

// shape makes records of text: the values that a path picks, a JSON list's items, or lines.
func (w World) shape(o cases.Oracle, r, before *reading) error {
	if !o.JSON.IsZero() {
		return w.pick(o, r)
	}
	if r.unit != "line" {
		return nil
	}
	counts := o.Count != nil && len(o.Match.Contains) == 0 && o.Match.Regex.IsZero()
	trimmed := strings.TrimLeft(r.text, "\ufeff \t\r\n")
	if (counts || o.Changes != nil || len(o.Has) > 0) && strings.IndexAny(trimmed, "[{") == 0 {
		d, _, err := parseJSON(r.text)
		if err == nil {
			r.records = jsonRecords([]document{d})
			r.unit = "record"
			return nil
		}
		if errors.Is(err, io.ErrUnexpectedEOF) || before != nil && before.unit == "record" || strings.HasSuffix(o.Source.Place.String(), ".json") {
			return err
		}
	}
	r.records = lineRecords(r.text)
	return nil
}

func (w World) pick(o cases.Oracle, r *reading) error {
	d, values, err := parseJSON(r.text)
	if err != nil {
		return err
	}
	// One value may be the first line of several, and a filled value may be text or a number.
	documents := []document{d}
	isStream := o.Source.Kind == cases.LogSource || o.Source.Kind == cases.ServiceSource
	if _, isObject := d.(map[string]document); values == 1 && isStream {
		documents = []document{[]document{d}}
	} else if isObject {
		documents = append(documents, []document{d})
	}
	var picked []document
	var path *jsonpath.Path
	for _, asNumber := range []bool{false, true} {
		if path, err = w.jsonPath(o.JSON, asNumber); err != nil {
			return err
		}
		for i, d := range documents {
			if len(picked) == 0 && (i == 0 || strings.HasPrefix(path.String(), "$[?")) {
				picked = path.Select(d)
			}
		}
	}
	r.records = jsonRecords(picked)
	r.unit = "value"
	r.whole = false
	if len(picked) == 0 {
		r.missing = noSuchPlace
		if (values > 0 || isStream || o.Source.Kind == cases.RequestSource) && looksInto(path, documents[0]) {
			r.missing = nothingPicked
			r.doubt = misspelt(path, d)
		}
	}
	r.text = joined(r.records)
	if len(picked) == 1 {
		r.text = jsonRecord(picked[0]).text
	}
	return nil
}

func (w World) jsonPath(t cases.Text, asNumber bool) (*jsonpath.Path, error) {
	written, err := t.FillQuoted(w.Values, func(text string) string {
		if asNumber && number.MatchString(text) {
			return text
		}
		quoted, _ := json.Marshal(text) // a string always can be
		return string(quoted)
	})
	if err != nil {
		return nil, err
	}
	path, err := jsonpath.Parse(written)
	if err != nil && asNumber { // a number cannot stand there
		return w.jsonPath(t, false)
	}
	return path, err
}

// looksInto reports whether a path gets as far as a list or an object that it then searches.
func looksInto(path *jsonpath.Path, d document) bool {
	segments := path.Query().Segments()
	i := slices.IndexFunc(segments, func(s *spec.Segment) bool { return spec.Query(true, s).Singular() == nil })
	return i >= 0 && slices.ContainsFunc(jsonpath.New(spec.Query(true, segments[:i]...)).Select(d), func(place document) bool {
		_, isList := place.([]document)
		_, isObject := place.(map[string]document)
		return isList || isObject
	})
}
