package cases

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/theory/jsonpath"

	"github.com/assay/assay/internal/base/spelling"
)

var oracleStep = stepKind{
	Key:    Key{"oracle", "oracle", "Checks evidence that does not come from the driver, in the middle of a case."},
	role:   checksElsewhere,
	reader: reads((*decoder).oracle),
	maps:   []Section{oracleTable.section(), httpTable.section(), sqlTable.section(), editTable.section()},
}

func sourceField(kind SourceKind, form, doc string, read func(*decoder, *node, *Source)) field[Oracle] {
	return custom(Key{string(kind), form, doc}, func(d *decoder, n *node, o *Oracle) {
		o.Source.Kind, o.Summary = kind, string(kind)+" "+d.summary(n, false)
		read(d, n, &o.Source)
	})
}

func readPlace(d *decoder, n *node, s *Source) { s.Place = d.text(n) }

func changeField(name, form, doc string, read func(*decoder, *node, *Changes)) field[Oracle] {
	return custom(Key{name, form, doc}, func(d *decoder, n *node, o *Oracle) {
		if o.Changes == nil {
			o.Changes = &Changes{}
		}
		read(d, n, o.Changes)
	})
}

var (
	sourceKeys = []string{"file", "log", "service", "command", "http", "sql", "request"}
	changeKeys = []string{"added", "changed", "removed", "unchanged"}
	checkKeys  = slices.Concat([]string{"contains", "absent", "equals", "regex", "count", "exists", "has"}, changeKeys)
)

var oracleTable = table[Oracle]{
	what: "an oracle",
	fields: slices.Concat([]field[Oracle]{
		sourceField(FileSource, "path", "Reads a file or a folder, from where the case runs.", readPlace),
		sourceField(LogSource, "path", "Reads what has been added to a file.", readPlace),
		sourceField(ServiceSource, "name", "Reads what one of the case's services has printed.", func(d *decoder, n *node, s *Source) {
			if s.Place = d.text(n); !d.lenient && !slices.Contains(d.holes, "services."+s.Place.String()+".port") {
				d.fail(n, "", "there is no service named %q", s.Place)
			}
		}),
		sourceField(CommandSource, "command", "Reads what a command prints. It must exit 0 and change nothing, as it is run several times.", func(d *decoder, n *node, s *Source) { s.Command = d.command(n) }),
		sourceField(HTTPSource, "address or map", "Reads the answer to a GET.", (*decoder).httpSource),
		sourceField(SQLSource, "map", "Reads a database, and cannot write to it.", (*decoder).sqlSource),
		sourceField(RequestSource, "address or map", "Reads the matching requests that went through the proxy, and their bodies.", func(d *decoder, n *node, s *Source) { s.Request = d.request(n) }),
		bind("json", "JSON path", "Picks values out of the source, as in `$.notes[*]`. The checks are then about those.", (*decoder).jsonPath, func(o *Oracle) *Text { return &o.JSON }),
	}, within(matchFields, func(o *Oracle) *Match { return &o.Match }), []field[Oracle]{
		bind("count", "number", "There are exactly this many rows, values, files or lines; or with `contains` or `regex`, this many that match.", pointerTo(between(0, maxSide*maxSide)), func(o *Oracle) **int { return &o.Count }),
		bind("exists", "true or false", "The file, the address or the JSON path is there, or is not.", pointerTo((*decoder).boolean), func(o *Oracle) **bool { return &o.Exists }),
		bind("has", "record or list", "There is a record with these values.", someOf((*decoder).record), func(o *Oracle) *[]Record { return &o.Has }),
		changeField("added", "record or list", "Exactly these records are new. With this or the next three, nothing else may have changed.", func(d *decoder, n *node, c *Changes) { c.Added = someOf((*decoder).record)(d, n) }),
		changeField("changed", "map or list", "The record `where` now has the values `to`, and is otherwise as it was.", func(d *decoder, n *node, c *Changes) { c.Changed = someOf((*decoder).edit)(d, n) }),
		changeField("removed", "record or list", "Exactly these records have gone.", func(d *decoder, n *node, c *Changes) { c.Removed = someOf((*decoder).record)(d, n) }),
		changeField("unchanged", "true", "Nothing has changed.", func(d *decoder, n *node, _ *Changes) { d.yes(n) }),
		changeField("key", "list", "The fields that say which record is which. The default is a table's primary key, or else `id`.", func(d *decoder, n *node, c *Changes) { c.Key = words(d, n) }),
		changeField("ignore", "list", "Tables, fields, `TABLE.FIELD`s or paths in a folder that may change. `*` is any text within a name.", func(d *decoder, n *node, c *Changes) { c.Ignore = words(d, n) }),
		elsewhere[Oracle]("table", "name", "In a whole database, the table of the records given. One of them may name another as `_table`."),
		custom(Key{"since", "step's name or number", "Takes the reading before just ahead of this step. The default is ahead of the trigger."}, func(_ *decoder, n *node, o *Oracle) { o.since = n }),
		bind("hold", "duration", "How long it must stay true. The default is 200ms for what counts, compares or asserts absence.", (*decoder).duration, func(o *Oracle) *time.Duration { return &o.Hold }),
		bind("timeout", "duration", "How long to poll. The default is the case's.", (*decoder).duration, func(o *Oracle) *time.Duration { return &o.Timeout }),
		bind("name", "text", "Names it in reports, and for `fails_at`.", (*decoder).word, func(o *Oracle) *string { return &o.Name }),
	}),
	instead: map[string]string{
		"folder": "write file", "dir": "write file", "run": "write command", "url": "write http", "proxy": "write request", "path": "write file, or json for a JSON path",
		"jsonpath": "write json", "json_path": "write json", "query": "write sql: {sqlite: PATH, query: …}", "sqlite": "write sql: {sqlite: PATH}", "text": "write contains",
		"status": "write http: {url: …, status: …}", "new": "write added",
	},
}

var httpTable = table[Source]{what: "an http source", fields: []field[Source]{
	bind("url", "address", "It may also stand alone, without this map.", (*decoder).text, func(s *Source) *Text { return &s.Place }),
	bind("headers", "map", "Sent with the request.", (*decoder).variables, func(s *Source) *[]Variable { return &s.Headers }),
	bind("status", "number", "The answer has this status. The default is any from 200 to 299.", between(200, 599), func(s *Source) *int { return &s.Status }),
}, instead: map[string]string{"method": "an oracle only reads, with GET"}}

var sqlTable = table[Source]{what: "an sql source", fields: []field[Source]{
	bind("sqlite", "path", "An SQLite file.", (*decoder).text, func(s *Source) *Text { return &s.SQLite }),
	bind("postgres", "address", "A PostgreSQL database, as `postgres://USER@HOST:PORT/NAME`.", (*decoder).text, func(s *Source) *Text { return &s.Postgres }),
	bind("query", "SQL", "One statement. A `${{ … }}` in it is a bound parameter. Without it, every table is read.", (*decoder).query, func(s *Source) *Text { return &s.Query }),
}, instead: map[string]string{
	"postgresql": "write postgres", "dsn": "write sqlite or postgres", "url": "write postgres", "file": "write sqlite",
	"params": "write ${{ … }} in the query", "args": "write ${{ … }} in the query",
}}

var editTable = table[Edit]{what: "a changed record", fields: []field[Edit]{
	bind("where", "record", "Values that pick one record, as it was before.", (*decoder).record, func(e *Edit) *Record { return &e.Where }),
	bind("to", "record", "Its new values.", (*decoder).record, func(e *Edit) *Record { return &e.To }),
}, instead: map[string]string{"set": "write to"}}

func (d *decoder) oracle(n *node) Oracle {
	o := Oracle{Pos: n.pos}
	if !oracleTable.read(d, n, &o) {
		return o
	}
	sources := slices.DeleteFunc(n.keys(), func(key string) bool { return !slices.Contains(sourceKeys, key) })
	whole := o.Source.Kind == SQLSource && o.Source.Query.IsZero()
	switch {
	case len(sources) != 1:
		d.fail(n, "give it one of "+strings.Join(sourceKeys, ", "), "an oracle reads one source, and this has %d", len(sources))
	case !n.has(checkKeys...) && o.Source.Kind != RequestSource && o.Source.Status == 0:
		d.fail(n, "add one of "+strings.Join(checkKeys, ", "), "the oracle checks nothing")
	case o.Changes != nil && !n.has(changeKeys...):
		d.fail(n, "add one of "+strings.Join(changeKeys, ", "), "key and ignore are for comparing before and after")
	case n.has("unchanged") && n.has("added", "changed", "removed"):
		d.fail(n.get("unchanged"), "leave it out, as the rest must be unchanged anyway", "unchanged says that nothing changed")
	case n.has("table") && !whole:
		d.fail(n.get("table"), "leave out the query, or this", "table is for an sql source with no query")
	case o.Exists != nil && !*o.Exists && len(n.without(checkKeys...).pairs)+1 < len(n.pairs):
		d.fail(n.get("exists"), "keep one of them", "what does not exist cannot be checked further")
	case o.Exists != nil && o.JSON.IsZero() && o.Source.Kind != FileSource && o.Source.Kind != HTTPSource:
		d.fail(n.get("exists"), "write count, or contains", "exists is for a file, an address or a JSON path")
	case o.Source.Kind == HTTPSource && strings.HasPrefix(o.Source.Place.String(), "/"):
		d.fail(n.get("http"), "begin it with http://HOST", "an oracle needs a whole address")
	case o.Source.Kind == RequestSource && n.get("request").has("since"):
		d.fail(n.get("request"), "write since: STEP beside request", "an oracle's requests start from a step")
	case n.has("table"):
		o.inTable(d.text(n.get("table")))
	}
	if o.Changes != nil && n.has("ignore") {
		d.checkIgnore(n.get("ignore"), o.Changes)
	}
	return o
}

func (d *decoder) checkIgnore(n *node, c *Changes) {
	switch {
	case slices.Contains(c.Ignore, "*"):
		d.fail(n, "", "ignoring everything leaves nothing to check")
	case slices.ContainsFunc(c.Ignore, func(glob string) bool { _, err := path.Match(glob, ""); return err != nil }):
		d.fail(n, "close its bracket, or put a backslash before it", "this is not a pattern")
	case slices.ContainsFunc(slices.Concat(c.Added...), func(v Variable) bool { return slices.Contains(c.Ignore, v.Name) }):
		d.fail(n, "leave it out of one of them", "a field that is ignored cannot be checked under added")
	}
}

// inTable puts in a table the records that name none.
func (o *Oracle) inTable(name Text) {
	put := func(r *Record) {
		if !slices.ContainsFunc(*r, func(v Variable) bool { return v.Name == TableField }) {
			*r = append(*r, Variable{Name: TableField, Value: name})
		}
	}
	changes := cmp.Or(o.Changes, &Changes{})
	for _, records := range [][]Record{o.Has, changes.Added, changes.Removed} {
		for i := range records {
			put(&records[i])
		}
	}
	for i := range changes.Changed {
		put(&changes.Changed[i].Where)
	}
	o.Source.Place = name
}

func (d *decoder) httpSource(n *node, s *Source) {
	if n.kind != mapNode {
		s.Place = d.text(n)
	} else if httpTable.read(d, n, s) {
		httpTable.need(d, n, "url")
	}
}

func (d *decoder) sqlSource(n *node, s *Source) {
	if sqlTable.read(d, n, s) && n.has("sqlite") == n.has("postgres") {
		d.fail(n, "", "an sql source needs one of sqlite and postgres")
	}
}

func (d *decoder) query(n *node) Text {
	t, quotes := d.text(n), 0
	for _, p := range t.parts {
		if p.kind == written {
			quotes += strings.Count(p.text, "'")
		} else if quotes%2 == 1 {
			d.fail(n, "leave the quotes out; to join it to text, write '%' || ${{ … }}", "a value is bound as a parameter, so it cannot be inside quotes")
			break
		}
	}
	return t
}

func (d *decoder) jsonPath(n *node) Text {
	t := d.text(n)
	if written, err := t.FillQuoted(t.standIns(), strconv.Quote); err == nil && written != "" {
		if _, err := jsonpath.Parse(written); err != nil {
			d.fail(n, "write one such as $.notes[0].title, with no quotes around a ${{ … }}", "%v", err)
		}
	}
	return t
}

// record reads values by name. A list stands for its items and its length.
func (d *decoder) record(n *node) (r Record) {
	if n.kind != mapNode || len(n.pairs) == 0 {
		d.fail(n, "write one such as {title: buy milk}", "a record is a map with at least one value")
		return nil
	}
	var add func(name string, n *node)
	add = func(name string, n *node) {
		switch n = d.resolve(n); n.kind {
		case mapNode:
			for _, p := range n.pairs {
				add(strings.TrimPrefix(name+"."+p.key.value, "."), p.value)
			}
		case listNode:
			r = append(r, Variable{Name: name + ".length", Value: Literal(strconv.Itoa(len(n.items)))})
			for i, item := range n.items {
				add(name+"."+strconv.Itoa(i), item)
			}
		default:
			if n.null() && !n.empty() {
				r = append(r, Variable{Name: name, Value: Literal(Null)})
			} else {
				r = append(r, Variable{Name: name, Value: d.maybeText(n)})
			}
		}
	}
	add("", n)
	return r
}

func (d *decoder) edit(n *node) (e Edit) {
	if editTable.read(d, n, &e) {
		editTable.need(d, n, "where", "to")
	}
	return e
}

// stepNamed returns the number of the one step with a name or a number, or 0 if there is none.
func (d *decoder) stepNamed(n *node, steps []Step) int {
	name := d.word(n)
	if number, err := strconv.Atoi(name); err == nil && number >= 1 && number <= len(steps) {
		return number
	}
	return slices.IndexFunc(steps, func(s Step) bool { return s.Name == name && name != "" }) + 1
}

func namesOf(steps []Step) (names []string) {
	for _, s := range steps {
		if s.Name != "" {
			names = append(names, s.Name)
		}
	}
	return names
}

// placeOracles resolves each since, once the steps are known.
func (d *decoder) placeOracles(c *Case) {
	place := func(o *Oracle, before []Step) {
		if o.since != nil {
			if o.Since = d.stepNamed(o.since, before); o.Since == 0 && !d.lenient {
				d.fail(o.since, spelling.Suggest(o.since.value, namesOf(before)),
					"no earlier step has the name or number %q", o.since.value)
			}
		}
	}
	for i, step := range c.Steps {
		if o, ok := step.Action.(Oracle); ok {
			place(&o, c.Steps[:i])
			c.Steps[i].Action = o
		}
	}
	for i := range c.Oracles {
		place(&c.Oracles[i], c.Steps)
	}
}
