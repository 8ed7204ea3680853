package guard

import (
	"context"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/chromedp/cdproto/storage"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/runner/internal/devtools"
	"github.com/assay/assay/runner/internal/oracle"
)

// Proposal is an oracle made from one of the app's own reads. It proves nothing until a person
// has confirmed it.
type Proposal struct {
	// URL has a value of the task's record in it. Path picks the records out of its answer.
	URL  string `json:"url"`
	Path string `json:"json"`
	// Fields names, for each field of such a record, the task's parameter that it holds.
	Fields map[string]string `json:"fields"`
	// NeedsCookies says that the read is refused without the browser's.
	NeedsCookies bool `json:"needs_cookies,omitempty"`
	// Rejects lists the wrong records' addresses that it was tried on, and failed for.
	Rejects []string `json:"rejects"`
}

// propose looks, until the deadline, for a read that names the record and shows all that was saved.
func (g *guard) propose(ctx context.Context) *Proposal {
	why := "none of the app's reads both names the record and has the task's values"
	for deadline := time.Now().Add(g.Timeout); time.Now().Before(deadline) && len(g.Task.Values) > 0; time.Sleep(100 * time.Millisecond) {
		g.watcher.keeping.Lock()
		reads := slices.Clone(g.watcher.reads)
		g.watcher.keeping.Unlock()
		for _, address := range slices.Backward(reads) {
			p, source := g.proposalFrom(ctx, address)
			if p == nil {
				continue
			}
			if g.tryOnOthers(ctx, p, source, reads) {
				return p
			}
			why = "the reads that have the task's values could not be shown to fail on a wrong record"
			deadline = time.Now()
		}
	}
	g.tell(Entry{Kind: Notice, Message: "no oracle is proposed, as " + why})
	return nil
}

// swap returns an address with one part of its path or query replaced, or "" if it has no such part.
func swap(address, part, with string) string {
	u, err := url.Parse(address)
	if err != nil {
		return ""
	}
	segments := strings.Split(u.Path, "/")
	query := u.Query()
	if i := slices.Index(segments[1:], part); i >= 0 {
		segments[i+1] = with
		u.Path = strings.Join(segments, "/")
		u.RawPath = ""
		return u.String()
	}
	for name := range query {
		if query.Get(name) == part {
			query.Set(name, with)
			u.RawQuery = query.Encode()
			return u.String()
		}
	}
	return ""
}

// identityIn returns the record's value that an address is pinned to, or "".
func (g *guard) identityIn(address string) string {
	if i := slices.IndexFunc(g.Task.Record, func(s cases.Setting) bool { return s.Value != "" && swap(address, s.Value, "x") != "" }); i >= 0 {
		return g.Task.Record[i].Value
	}
	return ""
}

func (g *guard) proposalFrom(ctx context.Context, address string) (*Proposal, cases.Source) {
	p := &Proposal{URL: address}
	source := cases.Source{Kind: cases.HTTPSource, Place: cases.Literal(address)}
	if g.identityIn(address) == "" {
		return nil, source
	}
	ctx, cancel := context.WithTimeout(ctx, g.Timeout)
	defer cancel()
	p.Path, p.Fields = g.world.Discover(ctx, source, g.Task.Values)
	if p.Path == "" {
		source.Headers = []cases.Variable{{Name: "Cookie", Value: cases.Literal(g.cookiesFor(ctx, address))}}
		p.NeedsCookies = true
		p.Path, p.Fields = g.world.Discover(ctx, source, g.Task.Values)
	}
	if p.Path == "" {
		return nil, source
	}
	return p, source
}

func (g *guard) cookiesFor(ctx context.Context, address string) string {
	u, _ := url.Parse(address) // it has been parsed before
	all, _ := devtools.Post(devtools.Session{Conn: g.watcher.conn}, storage.GetCookies, storage.GetCookiesParams{})(ctx)
	var pairs []string
	for _, c := range all.Cookies {
		if (c.Domain == u.Hostname() || strings.HasPrefix(c.Domain, ".") && strings.HasSuffix("."+u.Hostname(), c.Domain)) && strings.HasPrefix(u.Path, c.Path) {
			pairs = append(pairs, c.Name+"="+c.Value)
		}
	}
	return strings.Join(pairs, "; ")
}

// tryOnOthers reads the records that the app was seen to read in the same way, and a number's
// neighbours. The oracle must fail on one that is there, and hold on none.
func (g *guard) tryOnOthers(ctx context.Context, p *Proposal, source cases.Source, reads []string) bool {
	const mostTried = 5
	identity := g.identityIn(p.URL)
	before, after, _ := strings.Cut(swap(p.URL, identity, "assay-identity"), "assay-identity")
	others := slices.DeleteFunc(slices.Clone(reads), func(address string) bool {
		middle, fits := strings.CutPrefix(address, before)
		return address == p.URL || !fits || !strings.HasSuffix(middle, after) || strings.ContainsAny(strings.TrimSuffix(middle, after), "/?&")
	})
	if n, err := strconv.Atoi(identity); err == nil {
		others = append(others, swap(p.URL, identity, strconv.Itoa(n-1)), swap(p.URL, identity, strconv.Itoa(n+1)))
	}
	var has cases.Record
	for _, field := range slices.Sorted(maps.Keys(p.Fields)) {
		i := slices.IndexFunc(g.Task.Values, func(s cases.Setting) bool { return s.Name == p.Fields[field] })
		has = append(has, cases.Variable{Name: field, Value: cases.Literal(g.Task.Values[i].Value)})
	}
	slices.Sort(others)
	others = slices.Compact(others)
	for _, address := range others[:min(len(others), mostTried)] {
		source.Place = cases.Literal(address)
		try := func(o cases.Oracle) *oracle.Miss {
			f, _ := oracle.Begin(ctx, o, g.world, 0).Finish(ctx, 0) // ctx never ends
			return f.Miss
		}
		if try(cases.Oracle{Source: source, JSON: cases.Literal(p.Path), Has: []cases.Record{has}}) == nil {
			return false
		}
		if try(cases.Oracle{Source: source, Exists: new(true)}) == nil {
			p.Rejects = append(p.Rejects, address)
		}
	}
	return len(p.Rejects) > 0
}
