package cases

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/assay/assay/internal/base/parallel"
)

// Project is a set of cases under one root. Its paths are absolute.
type Project struct {
	Root string
	// Build is run once before the cases.
	Build   []Task
	Plugins []Plugin
	// Cases are in the order of their files, then as written.
	Cases []*Case
	// Files are the case files that were read, and Folders those searched.
	Files, Folders []string
	// Nested are folders that were left out because they have their own assay.yaml.
	Nested []string
	// Linked are links to folders elsewhere that may have cases, and that were left out.
	Linked []string

	named    []string // files that were asked for by name
	defaults *node
	// shared has the defaults of each folder that has been asked about; see folderDefaults.
	shared *sync.Map
}

// Load reads the cases under the given files and folders, which start from dir.
// With no paths it reads those under dir. Where that finds only one nested
// project, it loads that one.
//
// If files have mistakes, the error is a [Problems] that lists them all, and
// the project holds the cases that have none.
func Load(dir string, paths ...string) (*Project, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	p := &Project{shared: &sync.Map{}}
	if err := p.discover(dir, paths); err != nil {
		return nil, err
	}
	if p.onlyNested() {
		return Load(p.Nested[0])
	}

	var problems Problems
	var cfg config
	if path := configIn(p.Root); path != "" {
		cfg = readConfig(path, &problems)
	}
	p.Build, p.Plugins, p.defaults = cfg.build, cfg.plugins, cfg.defaults
	configBroken := len(problems) > 0
	first := make(map[string]*Case)
	for _, file := range p.readFiles() {
		problems = append(problems, file.problems...)
		for _, c := range file.cases {
			other, taken := first[c.Name]
			if taken && other.Pos != c.Pos {
				problems = append(problems, Problem{
					Pos: c.Pos, Message: fmt.Sprintf("the id %q is already used %s", c.Name, onLine(other.Pos, c.Pos)),
					Hint: "give each case its own id, or use a matrix for variants",
				})
				continue
			}
			if first[c.Name] = c.Case; c.sound && !configBroken {
				p.Cases = append(p.Cases, c.Case)
			}
		}
	}
	if at := slices.IndexFunc(problems, func(p Problem) bool { return p.ofSystem }); at >= 0 {
		return nil, fmt.Errorf("cannot read %s: %s", problems[at].Pos.File, problems[at].Message)
	}
	return p, problems.Err()
}

// Secrets lists the names that the defaults or any case list as secrets.
func (p *Project) Secrets() (names []string) {
	if listed := p.defaults.get("secrets"); listed != nil {
		names = words(&decoder{problems: new(Problems)}, listed)
	}
	for _, c := range p.Cases {
		names = append(names, c.Secrets...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Rel returns a path as seen from the root, with forward slashes.
func (p *Project) Rel(path string) string {
	if rel, err := filepath.Rel(p.Root, path); err == nil {
		return filepath.ToSlash(rel)
	}
	return path
}

type loadedFile struct {
	cases    []loadedCase
	problems Problems
}

type loadedCase struct {
	*Case
	sound bool
}

func (p *Project) readFiles() []loadedFile {
	return parallel.Map(p.Files, func(path string) loadedFile {
		read := readFound
		if slices.Contains(p.named, path) && !IsCaseFile(path) { // such as /dev/stdin
			read = readDocuments
		}
		docs, problems := read(path)
		return p.readFile(path, docs, problems)
	})
}

// Parse reads cases as if they were in a file at path, and does not add them to the project.
func (p *Project) Parse(path string, data []byte) (all []*Case, err error) {
	docs, problems := parseDocuments(path, data)
	file := p.readFile(path, docs, problems)
	for _, c := range file.cases {
		all = append(all, c.Case)
	}
	return all, file.problems.Err()
}

func (p *Project) readFile(path string, docs []*node, problems Problems) loadedFile {
	var file loadedFile
	id := p.Rel(path)
	if !filepath.IsLocal(id) {
		id = filepath.Base(path)
	}
	id = strings.TrimSuffix(strings.TrimSuffix(id, filepath.Ext(id)), ".assay")
	shared := p.folderDefaults(filepath.Dir(path))
	problems = append(problems, shared.problems...)
	left := newAllowance()
	for i, doc := range docs {
		before := len(problems)
		d := &decoder{problems: &problems, allowance: left}
		if len(problems) > maxProblems || !left.spendOn(doc) {
			return refuseFile(doc, problems, left)
		}
		if doc.kind != mapNode {
			d.fail(doc, "write one case per document, with a line of --- between them", "expected a case, found %s", doc.describe())
			continue
		}
		if doc = withoutExtensions(doc); len(doc.pairs) == 0 {
			continue
		}
		if doc.has("defaults") {
			if filepath.Base(path) != sharedName || i > 0 { // the folder's have been read already
				shared = shared.with(d.sharedDefaults(doc, i))
			}
			continue
		}
		doc = doc.onto(shared.node)
		own := doc.get("flows")
		doc = doc.over(p.defaults)
		if own != nil {
			checkFlows(doc.get("flows"), &problems, left)
		}
		first := len(file.cases)
		for _, c := range d.expand(doc, id) {
			c.SharedFiles = shared.files
			file.cases = append(file.cases, loadedCase{Case: c})
		}
		if left.usedUp() {
			return refuseFile(doc, problems, left)
		}
		sound := len(problems) == before && !shared.broken && !problems[:before].between(docs, i)
		for j := first; j < len(file.cases); j++ {
			file.cases[j].sound = sound
		}
	}
	file.problems = problems
	return file
}

// expand reads a document as one case for each combination of its matrix.
func (d *decoder) expand(doc *node, id string) (all []*Case) {
	choices := d.combinations(doc.get("matrix"))
	d.allowance.spend(len(choices) * costOfCase)
	withoutMatrix := doc.without("matrix")
	for _, choice := range choices {
		for _, b := range choice.known {
			d.allowance.spendOn(b.node)
		}
		if !d.allowance.spendOn(withoutMatrix) {
			break
		}
		one := &decoder{problems: d.problems, allowance: d.allowance, known: choice.known}
		before := len(*d.problems)
		c := one.readCase(doc, id)
		d.allowance.spend(one.filled * costOfByte)
		if len(choices)*one.stepCount > maxMatrixSteps {
			d.fail(doc.get("matrix"), "", "the matrix makes over %d steps in all", maxMatrixSteps)
			break
		} else if one.filled > maxFilled {
			break
		}
		c.ID = c.Name + matrixSuffix(choice.settings)
		c.Matrix = choice.settings
		for _, control := range c.Controls {
			if control.Case != nil {
				control.Case.ID, control.Case.Pos = c.ID, c.Pos
			}
		}
		all = append(all, c)
		if len(*d.problems) > max(before, maxProblems/2) { // the other combinations will have the same mistakes
			break
		}
	}
	return all
}

// refuseFile gives a file up at one of its documents.
func refuseFile(doc *node, problems Problems, left *allowance) loadedFile {
	last := Problem{Pos: doc.pos, Message: "the file has too many mistakes to be read further"}
	if left.usedUp() {
		last.Message = "with its aliases, flows, matrices and regexes expanded, the file is too large to be read"
		last.Hint = "split it into several files"
	}
	return loadedFile{problems: append(problems, last)}
}

// between reports whether a problem lies in the lines of document i.
func (ps Problems) between(docs []*node, i int) bool {
	for _, p := range ps {
		if p.Pos.File == docs[i].pos.File && p.Pos.Line >= docs[i].pos.Line && (i+1 == len(docs) || p.Pos.Line < docs[i+1].pos.Line) {
			return true
		}
	}
	return false
}
