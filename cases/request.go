package cases

import (
	"regexp"
	"strings"
)

// Request describes HTTP requests that must have been made.
type Request struct {
	// Method and Status are zero for any.
	Method string
	URL    Text
	Status int
	// Count is nil for at least one.
	Count *int
	// SinceStart counts those from before the last action too.
	SinceStart bool
}

var requestTable = table[Request]{what: "a request", instead: map[string]string{"path": "write url"}, fields: []field[Request]{
	bind("url", "address or path", "Matched as a page's `url` is. It may also stand alone, without this map, after a method: `POST /notes`.", (*decoder).text, func(r *Request) *Text { return &r.URL }),
	bind("method", "name", "The default is any.", func(d *decoder, n *node) string { return strings.ToUpper(d.name(n)) }, func(r *Request) *string { return &r.Method }),
	bind("status", "number", "The status of its answer. The default is any.", between(100, 599), func(r *Request) *int { return &r.Status }),
	bind("count", "number", "There are exactly this many, answered or not. The default is at least one.", pointerTo(between(0, maxTimes)), func(r *Request) **int { return &r.Count }),
	custom(Key{"since", "action or start", "Which requests count. The default is those since the last action."}, func(d *decoder, n *node, r *Request) {
		r.SinceStart = oneOf("moment", "action", "start")(d, n) == "start"
	}),
}}

var leadingMethod = regexp.MustCompile(`^([A-Z]+) +`)

func (d *decoder) request(n *node) Request {
	var r Request
	if n.kind == mapNode {
		if requestTable.read(d, n, &r) && n.get("url") == nil && n.get("method") == nil && n.get("status") == nil {
			requestTable.need(d, n, "url")
		}
		return r
	}
	rest := *n
	if m := leadingMethod.FindStringSubmatch(n.value); m != nil {
		r.Method, rest.value = m[1], n.value[len(m[0]):]
	}
	r.URL = d.text(&rest)
	return r
}
