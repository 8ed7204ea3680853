package goal

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/cases/key"
	"github.com/assay/assay/internal/base/deedkind"
	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/runner/pilot"
)

// The names of the verbs.
const (
	Observe    = "observe"
	Expect     = "expect"
	Tap        = "tap"
	Type       = "type"
	TypeSecret = "type_secret"
	Press      = "press"
	Select     = "select"
	Check      = "check"
	Scroll     = "scroll"
	Navigate   = "navigate"
	Drag       = "drag"
	Point      = "point"
	Tool       = "tool"
	Conclude   = "conclude"
)

const (
	longestText = 2000
	longestCall = 16 << 10
	mostTimes   = 20
)

// proposal is a call whose shape is right. It is a deed, a conclusion, or else a look.
type proposal struct {
	deed *event.Deed
	end  *conclusion
	// from is the first line to show.
	from int
	// picture asks for one.
	picture bool
}

type arguments interface{ proposal() (proposal, error) }

type verb struct {
	name, about string
	arguments   reflect.Type
	parse       func(json.RawMessage) (proposal, error)
}

func newVerb[A arguments](name, about string) verb {
	return verb{name, about, reflect.TypeFor[A](), func(raw json.RawMessage) (proposal, error) {
		var args A
		if err := decode(raw, &args); err != nil {
			return proposal{}, err
		}
		return args.proposal()
	}}
}

var grammar = []verb{
	newVerb[look](Observe, "Wait for the screen to settle and look again. Every other call does so too."),
	newVerb[expectation](Expect, "Wait until some text is shown, or is gone. It is kept as a check, and is no action."),
	newVerb[tap](Tap, "Click something that the observation shows."),
	newVerb[typing](Type, "Type text. A newline is Enter. On a page, with into, it replaces what that field holds."),
	newVerb[secretTyping](TypeSecret, "Type a secret, given by its name. Its value is never shown."),
	newVerb[press](Press, "Press a key."),
	newVerb[choice](Select, "Choose an option of a list on a page."),
	newVerb[tick](Check, "Tick or clear a box on a page."),
	newVerb[scroll](Scroll, "Turn the mouse wheel."),
	newVerb[navigation](Navigate, "Open an address within the allowed origins. A path starts from the first page."),
	newVerb[drag](Drag, "Drag one thing to another."),
	newVerb[point](Point, "Click a place, for what has no text or name: row and col on a terminal, x and y on a picture."),
	newVerb[toolCall](Tool, "Run one of the project's tools that the task lists."),
	newVerb[conclusion](Conclude, "End the work. This is not the verdict, which independent checks decide."),
}

// Verbs describes those with the given names, or with none, all.
func Verbs(names ...string) (all []pilot.Verb) {
	options := &jsonschema.ForOptions{TypeSchemas: map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[cases.Direction](): {Type: "string", Enum: []any{cases.Up, cases.Down, cases.Left, cases.Right}},
		reflect.TypeFor[outcome]():         {Type: "string", Enum: []any{achieved, notAchieved}},
	}}
	for _, v := range grammar {
		if len(names) == 0 || slices.Contains(names, v.name) {
			schema, err := jsonschema.ForType(v.arguments, options)
			data, dataErr := json.Marshal(schema)
			if err = errors.Join(err, dataErr); err != nil {
				panic(err) // the types are all in this file
			}
			all = append(all, pilot.Verb{Name: v.name, About: v.about, Schema: data})
		}
	}
	return all
}

// parse checks a call's shape, and that its verb is one of those offered.
func parse(call pilot.Call, offered []string) (proposal, error) {
	i := slices.IndexFunc(grammar, func(v verb) bool { return v.name == call.Name })
	switch {
	case call.Name == "":
		return proposal{}, errors.New("the answer held no call; make exactly one")
	case i < 0 || !slices.Contains(offered, call.Name):
		return proposal{}, fmt.Errorf("there is no such call here; there are %s", strings.Join(offered, ", "))
	case len(call.Args) > longestCall:
		return proposal{}, errors.New("its arguments are too long")
	}
	return grammar[i].parse(call.Args)
}

func decode[A arguments](raw json.RawMessage, into *A) error {
	if len(bytes.TrimSpace(raw)) == 0 {
		return nil
	}
	if !json.Valid(raw) {
		return errors.New("its arguments are not JSON")
	}
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(into)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("%s cannot be of the type %s", cmp.Or(wrong.Field, "its arguments"), wrong.Value)
	} else if err != nil {
		return errors.New(strings.TrimPrefix(err.Error(), "json: "))
	}
	return nil
}

// doing proposes a deed, unless one of the checks on it found a mistake.
func doing(deed event.Deed, mistakes ...error) (proposal, error) {
	return proposal{deed: &deed}, cmp.Or(mistakes...)
}

func unless(right bool, mistake string) error {
	if right {
		return nil
	}
	return errors.New(mistake)
}

func times(n int) error {
	return unless(n >= 0 && n <= mostTimes, fmt.Sprint("times must be from 1 to ", mostTimes))
}

type target struct {
	Text  string `json:"text,omitempty" jsonschema:"Visible text. On a terminal this is the only way to name a target"`
	Role  string `json:"role,omitempty" jsonschema:"The first word of its line in a page's observation, such as button"`
	Name  string `json:"name,omitempty" jsonschema:"The quoted name after its role"`
	Label string `json:"label,omitempty" jsonschema:"A field's label"`
	Nth   int    `json:"nth,omitempty" jsonschema:"Picks one of several matches, counting from 1"`
}

func (t target) event() event.Target {
	return event.Target{Text: t.Text, Role: t.Role, Name: t.Name, Label: t.Label, Nth: t.Nth}
}

func (t target) needed(field string) error {
	return unless(strings.TrimSpace(t.Text+t.Role+t.Name+t.Label) != "" && t.Nth >= 0, field+" needs text, role, name or label, and nth counts from 1")
}

func (t target) optional(field string) error {
	if t == (target{}) {
		return nil
	}
	return t.needed(field)
}

type look struct {
	From    int  `json:"from,omitempty" jsonschema:"The line to start from, when an observation was cut short"`
	Picture bool `json:"picture,omitempty" jsonschema:"Asks for a picture too, if the task allows that"`
}

func (l look) proposal() (proposal, error) { return proposal{from: l.From, picture: l.Picture}, nil }

type expectation struct {
	Text    string `json:"text,omitempty" jsonschema:"Must be shown"`
	Absent  string `json:"absent,omitempty" jsonschema:"Must not be shown"`
	Seconds int    `json:"seconds,omitempty" jsonschema:"The longest wait, if the usual few seconds are too short"`
}

func (e expectation) proposal() (proposal, error) {
	const longestWait = 3600
	keys := map[string]string{"text": e.Text, "absent": e.Absent}
	if e.Seconds > 0 {
		keys["timeout"] = strconv.Itoa(e.Seconds) + "s"
	}
	maps.DeleteFunc(keys, func(_, value string) bool { return strings.TrimSpace(value) == "" })
	return doing(event.Deed{Kind: deedkind.Expect, With: keys},
		unless(keys["text"]+keys["absent"] != "", "it needs text or absent"),
		unless(e.Seconds >= 0 && e.Seconds <= longestWait, fmt.Sprint("seconds must be from 1 to ", longestWait)))
}

type tap struct {
	Target target `json:"target"`
	Double bool   `json:"double,omitempty"`
}

func (t tap) proposal() (proposal, error) {
	return doing(event.Deed{Kind: deedkind.Click, Target: t.Target.event(), Times: map[bool]int{true: 2}[t.Double]},
		t.Target.needed("target"))
}

type typing struct {
	Text string `json:"text"`
	Into target `json:"into,omitzero"`
}

func (t typing) deed() event.Deed {
	if t.Into == (target{}) {
		return event.Deed{Kind: deedkind.Type, Value: t.Text}
	}
	return event.Deed{Kind: deedkind.Fill, Target: t.Into.event(), Value: t.Text}
}

func (t typing) proposal() (proposal, error) {
	control := func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }
	return doing(t.deed(), t.Into.optional("into"), unless(t.Text != "" || t.Into != target{}, "text is empty"),
		unless(len(t.Text) <= longestText, fmt.Sprintf("text is over %d bytes", longestText)),
		unless(!strings.ContainsFunc(t.Text, control), "text has a control character; use press for keys"))
}

type secretTyping struct {
	Name string `json:"name"`
	Into target `json:"into,omitzero"`
}

func (s secretTyping) proposal() (proposal, error) {
	deed := typing{s.Name, s.Into}.deed()
	deed.Secret = true
	return doing(deed, s.Into.optional("into"))
}

type press struct {
	Key   string `json:"key" jsonschema:"Such as enter, esc, up, f5, G, ctrl+c, alt+b or shift+tab"`
	Times int    `json:"times,omitempty"`
}

func (p press) proposal() (proposal, error) {
	_, err := key.Parse(p.Key)
	return doing(event.Deed{Kind: deedkind.Press, Value: p.Key, Times: p.Times}, err, times(p.Times))
}

type choice struct {
	Target target `json:"target"`
	Option string `json:"option"`
}

func (c choice) proposal() (proposal, error) {
	return doing(event.Deed{Kind: deedkind.Select, Target: c.Target.event(), Value: c.Option},
		c.Target.needed("target"), unless(c.Option != "", "option is empty"))
}

type tick struct {
	Target target `json:"target"`
	Clear  bool   `json:"clear,omitempty" jsonschema:"Takes the tick away"`
}

func (t tick) proposal() (proposal, error) {
	return doing(event.Deed{Kind: deedkind.Check, Target: t.Target.event(), Value: strconv.FormatBool(!t.Clear)},
		t.Target.needed("target"))
}

type scroll struct {
	Direction cases.Direction `json:"direction"`
	Times     int             `json:"times,omitempty" jsonschema:"How many notches"`
	Over      target          `json:"over,omitzero"`
}

func (s scroll) proposal() (proposal, error) {
	known := slices.Contains([]cases.Direction{cases.Up, cases.Down, cases.Left, cases.Right}, s.Direction)
	return doing(event.Deed{Kind: deedkind.Scroll, Target: s.Over.event(), Value: string(s.Direction), Times: s.Times},
		unless(known, "direction must be up, down, left or right"), times(s.Times), s.Over.optional("over"))
}

type navigation struct {
	URL string `json:"url"`
}

func (n navigation) proposal() (proposal, error) {
	return doing(event.Deed{Kind: deedkind.Goto, Value: n.URL}, unless(n.URL != "", "url is empty"))
}

type drag struct {
	From target `json:"from"`
	To   target `json:"to"`
}

func (d drag) proposal() (proposal, error) {
	return doing(event.Deed{Kind: deedkind.Drag, Target: d.From.event(), To: d.To.event()}, d.From.needed("from"),
		d.To.needed("to"))
}

type point event.Place

func (p point) proposal() (proposal, error) {
	return doing(event.Deed{Kind: deedkind.Click, Target: event.Target{At: new(event.Place(p))}})
}

type toolCall struct {
	Name string            `json:"name"`
	Args map[string]string `json:"args,omitempty"`
}

func (t toolCall) proposal() (proposal, error) {
	return doing(event.Deed{Kind: deedkind.Tool, Value: t.Name, With: t.Args})
}

type outcome string

const (
	achieved    outcome = "achieved"
	notAchieved outcome = "not_achieved"
)

type conclusion struct {
	Outcome outcome `json:"outcome"`
	Why     string  `json:"why,omitempty" jsonschema:"One sentence, from what the observation shows"`
}

func (c conclusion) proposal() (proposal, error) {
	return proposal{end: &c}, unless(c.Outcome == achieved || c.Outcome == notAchieved, "outcome must be achieved or not_achieved")
}
