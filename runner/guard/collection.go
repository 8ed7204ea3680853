package guard

import (
	"context"
	"net/http"
	"slices"
	"strings"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/runner/internal/oracle"
)

// Collection is an oracle on the list that a save was sent to. It held across the save, and so shows that nothing
// else in that list changed.
type Collection struct {
	URL string `json:"url"`
	// Record is the task's field that is the id of the record that changed. It is empty if one was added.
	Record string `json:"record,omitempty"`
	// Fields are the task's values, which the record has under the same names.
	Fields []string `json:"fields"`
}

type collectionCheck struct {
	Collection
	*oracle.Check
}

// readCollection takes the reading before a save, if a draft will need an oracle that looks for other changes.
func (g *guard) readCollection(ctx context.Context, r request) *collectionCheck {
	compares := func(o cases.Oracle) bool { return o.Changes != nil }
	if g.watcher == nil || len(g.Task.Values) == 0 || slices.ContainsFunc(g.Oracles, compares) {
		return nil
	}
	c := Collection{URL: strings.TrimSuffix(r.place(), "/")}
	var values cases.Record
	for _, v := range g.Task.Values {
		c.Fields = append(c.Fields, v.Name)
		values = append(values, cases.Variable{Name: v.Name, Value: cases.Literal(v.Value)})
	}
	changes := cases.Changes{Added: []cases.Record{values}}
	for _, f := range g.Task.Record {
		if list, ends := strings.CutSuffix(c.URL, "/"+f.Value); ends && c.Record == "" {
			c.URL = list
			c.Record = f.Name
			where := cases.Record{{Name: "id", Value: cases.Literal(f.Value)}}
			changes = cases.Changes{Changed: []cases.Edit{{Where: where, To: values}}}
		}
	}
	// Only an address that the app itself reads is known to be safe to GET.
	if c.Record == "" && r.method != http.MethodPost || !g.watcher.hasRead(c.URL) {
		return nil
	}
	o := cases.Oracle{Source: cases.Source{Kind: cases.HTTPSource, Place: cases.Literal(c.URL)}, Changes: &changes}
	return &collectionCheck{c, oracle.Begin(ctx, o, g.world, g.Timeout)}
}

// confirm returns the collection if its oracle holds.
func (c *collectionCheck) confirm(ctx context.Context) *Collection {
	if c == nil {
		return nil
	}
	if found, err := c.Finish(ctx, 0); err != nil || found.Miss != nil {
		return nil
	}
	return &c.Collection
}

// hasRead reports whether the app has fetched an address, or a record under it.
func (r *recorder) hasRead(address string) bool {
	r.keeping.Lock()
	defer r.keeping.Unlock()
	return slices.ContainsFunc(r.reads, func(read string) bool {
		rest, under := strings.CutPrefix(read, address)
		return under && (rest == "" || rest[0] == '?' || rest[0] == '/')
	})
}
