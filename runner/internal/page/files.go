package page

import (
	"cmp"
	"context"
	"fmt"
	"mime"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/runner/backend"
	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/runner/internal/target"
	"github.com/assay/assay/runner/internal/verdict"
)

// mostUploaded bounds the bytes of one upload step, which go to the page in one message.
const mostUploaded = 8 << 20

func (p *Page) upload(ctx context.Context, step cases.Upload) (target.Result, error) {
	f := p.filler()
	chooser := f.target(step.Target)
	var files []backend.File
	room := int64(mostUploaded)
	for _, name := range step.Files {
		path := f.Sought(name)
		if !filepath.IsAbs(path) {
			path = filepath.Join(p.Workspace.Box.Dir(), path)
		}
		file, err := readUpload(path, room)
		if err != nil {
			f.Fail(verdict.Stop(event.InputImpossible, "cannot upload "+name.String()+": "+err.Error()))
		}
		room -= int64(len(file.Data))
		files = append(files, file)
	}
	return f.then(func() error { return p.session.Upload(ctx, chooser, files) })
}

// commonTypes are those that browsers know, and that Go knows only if the system has a list.
var commonTypes = map[string]string{".txt": "text/plain", ".csv": "text/csv", ".zip": "application/zip"}

func readUpload(path string, room int64) (backend.File, error) {
	extension := strings.ToLower(filepath.Ext(path))
	file := backend.File{Name: filepath.Base(path)}
	file.Type, _, _ = strings.Cut(cmp.Or(commonTypes[extension], mime.TypeByExtension(extension)), ";")
	info, err := os.Stat(path)
	switch {
	case err != nil:
	case !info.Mode().IsRegular():
		err = fmt.Errorf("%s is not a file", path)
	case info.Size() > room:
		err = fmt.Errorf("one step can upload at most %d MB", mostUploaded>>20)
	default:
		file.Data, err = os.ReadFile(path)
	}
	return file, err
}

// downloadFolder makes the folder for downloads. A case that expects none gets none.
func (p *Page) downloadFolder() (string, error) {
	expectsOne := func(step cases.Step) bool {
		return slices.Contains(Needs(step, p.Case.Trigger.Subject).Capabilities, backend.Downloads)
	}
	if !slices.ContainsFunc(p.Case.Steps, expectsOne) {
		return "", nil
	}
	dir := filepath.Join(p.Workspace.Box.Values["work"], "downloads")
	return dir, os.MkdirAll(dir, 0o700)
}

// stored returns what the trigger's site is to begin with, or nil.
func (p *Page) stored() (*backend.Stored, error) {
	page := p.Case.Trigger.Page
	if len(page.Cookies)+len(page.LocalStorage)+len(page.SessionStorage) == 0 {
		return nil, nil
	}
	if p.base.Host == "" {
		return nil, verdict.Stop(event.Unreachable, "cookies and storage belong to a site, and trigger.url has none")
	}
	f := p.Workspace.Filler()
	fill := func(variables []cases.Variable) map[string]string {
		filled := map[string]string{}
		for _, v := range variables {
			filled[v.Name] = f.Text(v.Value)
			p.Record.SecretGiven = p.Record.SecretGiven || p.Record.Secrets.Holds(filled[v.Name])
		}
		return filled
	}
	stored := &backend.Stored{
		Cookies: fill(page.Cookies), Local: fill(page.LocalStorage), Session: fill(page.SessionStorage),
	}
	for name, value := range stored.Cookies {
		if strings.ContainsAny(value, ";\r\n") {
			f.Fail(verdict.Stop(event.InputImpossible, "the cookie "+name+" cannot hold a semicolon or a newline"))
		}
	}
	return stored, f.Err
}
