package cases

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
)

// Revision is one version of a case whose steps are being changed. Each change returns a new version, and keeps the
// file's comments and layout. Steps are those of [Case.Steps], counted from 0.
type Revision struct {
	project *Project
	c       *Case
	source  source
	file    *editedFile
}

// editedFile is what all versions share.
type editedFile struct {
	// raw is what the file holds, or nil if it is yet to be made. text is that as text.
	raw  []byte
	text string
	// mistakes counts those that the file's other cases had from the start.
	mistakes int
}

// Edit opens a case of the project's, as its file now has it.
func (p *Project) Edit(c *Case) (*Revision, error) {
	s, err := openSource(c.Pos.File)
	if err != nil {
		return nil, err
	}
	file := &editedFile{raw: s.raw, text: s.text, mistakes: len(p.readFile(s.path, s.docs, nil).problems)}
	return (&Revision{project: p, c: c, file: file}).with(*s)
}

// EditNew opens the text of a file that is yet to be made, and has one case with that id.
func (p *Project) EditNew(path, id, text string) (*Revision, error) {
	docs, problems := parseDocuments(path, []byte(text))
	if len(problems) > 0 {
		return nil, problems
	}
	empty := &Revision{project: p, c: &Case{ID: id}, file: &editedFile{}}
	return empty.with(source{path: path, text: text, docs: docs})
}

// with returns the version that has another text.
func (e *Revision) with(s source) (*Revision, error) {
	file := e.project.readFile(s.path, s.docs, nil)
	at := slices.IndexFunc(file.cases, func(c loadedCase) bool { return c.ID == e.c.ID })
	if len(file.problems) > e.file.mistakes || at < 0 && len(file.problems) > 0 {
		p := file.problems[0]
		return nil, errors.New(strings.TrimSuffix(p.Message+"; "+p.Hint, "; "))
	}
	if at < 0 {
		return nil, errMoved
	}
	return &Revision{project: e.project, c: file.cases[at].Case, source: s, file: e.file}, nil
}

// Case returns the case as this version has it.
func (e *Revision) Case() *Case { return e.c }

// Saved reports whether the file holds this version.
func (e *Revision) Saved() bool { return e.file.raw != nil && e.file.text == e.source.text }

// Save writes this version. It refuses if someone else has changed the file, or made it.
func (e *Revision) Save() (err error) {
	s := e.source
	if s.raw = e.file.raw; s.raw != nil {
		err = s.save()
	} else {
		err = createFile(s.path, s.text)
	}
	if err != nil {
		return err
	}
	e.file.raw, err = s.encoded()
	e.file.text = s.text
	return err
}

// Text returns the whole file as this version has it.
func (e *Revision) Text() string { return e.source.text }

func createFile(path, text string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Close())
}

// place is an item of a list in the file.
type place struct {
	list *node
	at   int
}

func (p place) item() *node { return p.list.items[p.at] }

// placeIn finds the item of a list that starts at a position.
func placeIn(n *node, pos Pos) (place, bool) {
	children := slices.Clone(n.items)
	at := slices.IndexFunc(children, func(item *node) bool { return item.pos == pos && item.kind == mapNode })
	if at >= 0 {
		return place{n, at}, true
	}
	for _, p := range n.pairs {
		children = append(children, p.value)
	}
	for _, child := range children {
		if found, ok := placeIn(child, pos); ok {
			return found, true
		}
	}
	return place{}, false
}

// placeOf returns where a step is written. For a step of another file's flow, that is the use step.
func (e *Revision) placeOf(step int) (place, error) {
	s := e.c.Steps[step]
	for _, pos := range append([]Pos{s.Pos}, s.Via...) {
		if found, ok := placeIn(&node{kind: listNode, items: e.source.docs}, pos); ok {
			return found, nil
		}
	}
	return place{}, fmt.Errorf("that step is written in %s", e.project.Rel(s.Pos.File))
}

// Written returns a step as the file has it, on one line.
func (e *Revision) Written(step int) (string, error) {
	p, err := e.placeOf(step)
	if err != nil {
		return "", err
	}
	line := p.item().oneLine()
	if len(p.item().pairs) == 1 {
		line = line[1 : len(line)-1]
	}
	return line, nil
}

// Replace puts a step, written on one line, in the place of another.
func (e *Revision) Replace(step int, written string) (*Revision, error) {
	return e.change(step, func(s *source, p place) error { return s.replaceItem(p, written) })
}

// Remove takes a step out.
func (e *Revision) Remove(step int) (*Revision, error) { return e.change(step, (*source).removeItem) }

func (e *Revision) change(step int, do func(*source, place) error) (*Revision, error) {
	s := e.source
	p, err := e.placeOf(step)
	if err == nil {
		err = do(&s, p)
	}
	if err != nil {
		return nil, err
	}
	return e.with(s)
}

// Insert puts a step, written on one line, before another or after the last. It goes into a flow or a block only if
// the steps on both sides of it are there.
func (e *Revision) Insert(step int, written string) (*Revision, error) {
	s := e.source
	doc := s.find(e.c.Pos)
	own := doc.get("steps")
	var err error
	switch {
	case step > 0 && step < len(e.c.Steps) && e.outermost(own, step-1) == e.outermost(own, step):
		return e.change(step, func(s *source, p place) error { return s.insertItem(p, written) })
	case own != nil && len(own.items) > 0:
		err = s.insertItem(place{own, e.outermost(own, step)}, written)
	case len(e.c.Steps) > 0:
		err = errors.New("this case takes its steps from the defaults")
	default:
		err = s.startSteps(doc, written)
	}
	if err != nil {
		return nil, err
	}
	return e.with(s)
}

// outermost returns which item of the case's own list a step comes from, or after the last step their count.
func (e *Revision) outermost(own *node, step int) int {
	if own == nil {
		return 0
	}
	if step == len(e.c.Steps) {
		return len(own.items)
	}
	s := e.c.Steps[step]
	pos := append([]Pos{s.Pos}, s.Via...)[len(s.Via)]
	return max(slices.IndexFunc(own.items, func(item *node) bool {
		_, within := placeIn(item, pos)
		return item.pos == pos || within
	}), 0)
}

// SameStep reports whether two versions have the same step at an index.
func (e *Revision) SameStep(other *Revision, step int) bool {
	if step >= len(e.c.Steps) || step >= len(other.c.Steps) || e.c.Steps[step].Summary != other.c.Steps[step].Summary {
		return false
	}
	ours, err := e.placeOf(step)
	theirs, otherErr := other.placeOf(step)
	if err != nil || otherErr != nil {
		return err != nil && otherErr != nil
	}
	return bytes.Equal(ours.item().appendTo(nil), theirs.item().appendTo(nil))
}
