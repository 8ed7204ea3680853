package oracle

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/assay/assay/cases"
)

type valueKind uint8

const (
	textValue valueKind = iota
	numberValue
	nullValue
	boolValue
)

type value struct {
	text string
	kind valueKind
}

var null = value{"null", nullValue}

// number matches a number in its one plain spelling, so not 007 or 1.50.
var number = regexp.MustCompile(`^(0|-?[1-9]\d{0,17}|-?(0|[1-9]\d{0,8})\.\d{0,5}[1-9])$`)

// is reports whether a value is what a case wrote. Text must be the same; a number may be spelt
// otherwise, and 1 and 0 answer to true and false, as SQLite has no others.
func (v value) is(written string) bool {
	if written == cases.Null || v == null {
		return written == cases.Null && v == null
	}
	if v.text == written || v.kind != numberValue {
		return v.text == written
	}
	if bit, isBool := map[string]string{"true": "1", "false": "0"}[written]; isBool {
		return v.text == bit
	}
	a, _, errA := big.ParseFloat(v.text, 10, 256, big.ToNearestEven)
	b, _, errB := big.ParseFloat(written, 10, 256, big.ToNearestEven)
	return errA == nil && errB == nil && a.Cmp(b) == 0
}

func (v value) String() string {
	if v.kind == textValue {
		return strconv.Quote(v.text)
	}
	return v.text
}

type field struct {
	name string
	value
}

// record is a row, a JSON value, a file of a folder, or a line.
type record struct {
	table  string
	fields []field
	// key names the fields that the source says identify it.
	key []string
	// text is what contains, equals and regex see of it.
	text string
}

func (r record) get(name string) (value, bool) {
	if name == cases.TableField {
		return value{text: r.table}, true
	}
	i := slices.IndexFunc(r.fields, func(f field) bool { return f.name == name })
	if i < 0 {
		return value{}, false
	}
	return r.fields[i].value, true
}

// wanted is a cases.Record filled in.
type wanted []cases.Setting

// differs lists the fields in which a record is not as wanted.
func (w wanted) differs(r record) (names []string) {
	for _, want := range w {
		if v, has := r.get(want.Name); !has || !v.is(want.Value) {
			names = append(names, want.Name)
		}
	}
	return names
}

func (w wanted) matches(r record) bool { return len(w.differs(r)) == 0 }

func (w wanted) String() string {
	var r record
	for _, want := range w {
		switch {
		case want.Name == cases.TableField:
			r.table = want.Value
		case want.Value == cases.Null:
			r.fields = append(r.fields, field{want.Name, null})
		default:
			r.fields = append(r.fields, field{want.Name, value{text: want.Value}})
		}
	}
	return r.String()
}

func (r record) String() string {
	words := make([]string, len(r.fields))
	for i, f := range r.fields {
		words[i] = f.name + ": " + f.String()
	}
	return strings.TrimSpace(r.table + " {" + strings.Join(words, ", ") + "}")
}

func lineRecords(text string) (records []record) {
	for line := range strings.Lines(text) {
		line = strings.TrimRight(line, "\r\n")
		records = append(records, record{fields: []field{{"line", value{text: line}}}, text: line})
	}
	return records
}

// document is any JSON value, as encoding/json and the JSON path library have it.
type document = any

// parseJSON reads one value, or several in a row as a list of them, and counts them.
func parseJSON(text string) (document, int, error) {
	decoder := json.NewDecoder(strings.NewReader(strings.TrimPrefix(text, "\ufeff")))
	decoder.UseNumber()
	var all []document
	for {
		var one document
		if err := decoder.Decode(&one); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, 0, fmt.Errorf("it is not JSON: %w", err)
		}
		all = append(all, one)
	}
	if len(all) == 1 {
		return all[0], 1, nil
	}
	return all, len(all), nil
}

func jsonRecord(d document) record {
	var r record
	var add func(name string, d document)
	add = func(name string, d document) {
		inner := func(part string) string { return strings.TrimPrefix(name+"."+part, ".") }
		leaf := value{text: fmt.Sprint(d)}
		switch d := d.(type) {
		case map[string]document:
			for _, key := range slices.Sorted(maps.Keys(d)) {
				add(inner(key), d[key])
			}
			if len(d) > 0 {
				return
			}
			leaf = value{"{}", nullValue}
		case []document:
			r.fields = append(r.fields, field{inner("length"), value{strconv.Itoa(len(d)), numberValue}})
			for i, item := range d {
				add(inner(strconv.Itoa(i)), item)
			}
			return
		case nil:
			leaf = null
		case json.Number:
			leaf.kind = numberValue
		case bool:
			leaf.kind = boolValue
		}
		r.fields = append(r.fields, field{cmp.Or(name, "value"), leaf})
	}
	add("", d)
	if text, isText := d.(string); isText {
		r.text = text
		return r
	}
	var b bytes.Buffer
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(d) // it was just decoded
	r.text = strings.TrimSuffix(b.String(), "\n")
	return r
}

// jsonRecords makes records of values. A list that stands alone is its items.
func jsonRecords(values []document) (records []record) {
	if len(values) == 1 {
		if items, isList := values[0].([]document); isList {
			values = items
		}
	}
	for _, v := range values {
		records = append(records, jsonRecord(v))
	}
	return records
}
