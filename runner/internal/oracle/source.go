package oracle

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/ptydriver"
	"github.com/assay/assay/runner/backend"
	"github.com/assay/assay/runner/internal/pipes"
	"github.com/assay/assay/runner/internal/proxy"
	"github.com/assay/assay/runner/internal/surface"
)

// Past these, a source counts as unreadable.
const (
	maxBytes   = 32 << 20
	maxRecords = 200_000
)

var errTooLarge = fmt.Errorf("it is over the limit of %d MB or %d records; read a part of it", maxBytes>>20, maxRecords)

// World is where oracles read.
type World struct {
	Values cases.Values
	// Dir is where a relative path starts.
	Dir string
	// Run returns what a command printed, or an error unless it exited 0.
	Run func(context.Context, cases.Command) ([]byte, error)
	// Printed returns all that a service has printed.
	Printed func(service string) ([]byte, error)
	// Exchanges returns what has gone through the proxy.
	Exchanges func() ([]proxy.Exchange, error)
}

// Whole returns all of a stream, or an error if it was too long to keep.
func Whole(stream *pipes.Capture) ([]byte, error) {
	data, whole := stream.Bytes()
	if !whole {
		return nil, errors.New("it printed too much for all of it to be kept")
	}
	return data, nil
}

// Printed is what World.Run returns for a command that has been run.
func Printed(exit ptydriver.Exit, err error, stdout, stderr *pipes.Capture) ([]byte, error) {
	switch complaint, _ := stderr.Bytes(); {
	case errors.Is(err, pipes.ErrStillRunning) || errors.Is(err, context.DeadlineExceeded):
		return nil, errors.New("the command was still running at the deadline")
	case err != nil:
		return nil, err
	case exit.Code != 0:
		text := strings.TrimSpace(string(complaint))
		return nil, errors.New(strings.TrimSuffix("the command "+exit.Describe()+": "+text[strings.LastIndexByte(text, '\n')+1:], ": "))
	}
	return Whole(stdout)
}

// reading is a source at one moment.
type reading struct {
	// err says why it could not be read, and missing that it, or what was picked, is not there.
	err     error
	missing string
	// doubt says why it may be the case's mistake that nothing was picked.
	doubt string
	// wrong says how an answer was not the one asked for.
	wrong   string
	text    string
	records []record
	// unit is what a record is, and whole says that they are all of a database or a folder.
	unit  string
	whole bool
	// raw is all of a log, and passed counts the exchanges so far.
	raw     string
	written time.Time
	// parts has each table or folder, and whether it is empty.
	parts  map[string]bool
	passed int
}

func (w World) path(t cases.Text) (string, error) {
	path, err := t.Fill(w.Values)
	if rest, inHome := strings.CutPrefix(path, "~/"); inHome && w.Values["home"] != "" {
		return filepath.Join(w.Values["home"], rest), err
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(w.Dir, path)
	}
	return path, err
}

// read reads an oracle's source. A stream is read from where it stood at before, which may be nil.
func (w World) read(ctx context.Context, o cases.Oracle, before *reading) *reading {
	r := &reading{unit: "line"}
	var data []byte
	switch s := o.Source; s.Kind {
	case cases.FileSource, cases.LogSource:
		data, r.err = w.readFile(s, r)
	case cases.ServiceSource:
		data, r.err = w.Printed(s.Place.String())
	case cases.CommandSource:
		data, r.err = w.Run(ctx, s.Command)
	case cases.HTTPSource:
		data, r.err = w.get(ctx, s, r)
	case cases.SQLSource:
		r.err = w.readSQL(ctx, o, r)
	case cases.RequestSource:
		r.err = w.readRequests(s.Request, r, before)
	}
	if r.err != nil || r.missing != "" || r.wrong != "" {
		return r
	}
	if r.unit == "line" {
		r.text = string(data)
	}
	if kind := o.Source.Kind; kind == cases.LogSource || kind == cases.ServiceSource {
		r.raw = r.text
		r.text = ""
		if before != nil {
			var grew bool
			r.text, grew = strings.CutPrefix(r.raw, before.raw)
			if !grew || r.text == "" && r.raw != "" && !r.written.Equal(before.written) {
				r.err = errors.New("it was rewritten or rotated, so what is new cannot be told")
			}
			r.err = cmp.Or(before.err, r.err)
		}
	}
	if r.err == nil {
		r.err = w.shape(o, r, before)
	}
	if len(r.records) > maxRecords {
		r.err = errTooLarge
	}
	return r
}

func joined(records []record) string {
	var b strings.Builder
	for _, r := range records {
		b.WriteString(r.text + "\n")
	}
	return b.String()
}

func readAtMost(from io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(from, maxBytes+1))
	if len(data) > maxBytes {
		return nil, errTooLarge
	}
	return data, err
}

func (w World) readFile(s cases.Source, r *reading) ([]byte, error) {
	path, err := w.path(s.Place)
	if err != nil {
		return nil, err
	}
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		r.missing = "it does not exist"
		return nil, nil
	case err != nil:
		return nil, err
	case info.IsDir() && s.Kind == cases.FileSource:
		return nil, readFolder(path, r)
	case !info.Mode().IsRegular():
		return nil, errNotPlain
	case info.Size() > maxBytes:
		return nil, errTooLarge
	}
	r.written = info.ModTime()
	return os.ReadFile(path)
}

var errNotPlain = errors.New("it is not a plain file")

// readFolder makes a record of each file, whose text is its path. Links are not followed.
func readFolder(root string, r *reading) error {
	r.unit = "file"
	r.whole = true
	r.parts = map[string]bool{}
	defer func() { r.text = joined(r.records) }()
	folder := os.DirFS(root)
	return fs.WalkDir(folder, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == "." {
			return err
		}
		r.parts[filepath.Dir(path)] = false
		if entry.IsDir() {
			r.parts[path] = true
			return nil
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		content := entry.Type().String()
		if entry.Type().IsRegular() {
			content, err = contentOf(folder, path)
		} else if target, linkErr := fs.ReadLink(folder, path); linkErr == nil {
			content = "link to " + target
		}
		r.records = append(r.records, record{fields: []field{{"path", value{text: path}}, {"content", value{text: content}}, {"mode", value{text: fmt.Sprintf("%o", info.Mode().Perm())}}}, key: []string{"path"}, text: path})
		if len(r.records) > maxRecords {
			return errTooLarge
		}
		return err
	})
}

// contentOf is a short text file's text, less its last newline, and any other file's hash.
func contentOf(folder fs.FS, path string) (string, error) {
	const short = 4 << 10
	file, err := folder.Open(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	sum := sha256.New()
	start, err := io.ReadAll(io.TeeReader(io.LimitReader(file, short), sum))
	if len(start) < short && utf8.Valid(start) {
		return strings.TrimSuffix(string(start), "\n"), err
	}
	_, err = io.Copy(sum, file)
	return fmt.Sprintf("sha256:%x", sum.Sum(nil)), err
}

// client follows no redirect, since one to a sign-in page would pass for the record.
var client = &http.Client{
	Transport:     &http.Transport{DisableKeepAlives: true},
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

func (w World) get(ctx context.Context, s cases.Source, r *reading) ([]byte, error) {
	address, err := s.Place.FillURL(w.Values)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Cache-Control", "no-cache")
	for _, h := range s.Headers {
		text, err := h.Value.Fill(w.Values)
		if err != nil {
			return nil, err
		}
		request.Header.Set(h.Name, text)
	}
	response, err := client.Do(request)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	defer func() { _ = response.Body.Close() }()
	answered := "it answered " + response.Status
	code := response.StatusCode
	switch fine, gone := code/100 == 2, code == http.StatusNotFound || code == http.StatusGone; {
	case code == s.Status || fine && s.Status == 0:
		return readAtMost(response.Body)
	case s.Status != 0 && (fine || gone):
		r.wrong = answered
	case gone:
		r.missing = answered
	default:
		return nil, errors.New(answered)
	}
	return nil, nil
}

func (w World) readRequests(wanted cases.Request, r, before *reading) error {
	address, err := wanted.URL.FillURL(w.Values)
	if err != nil {
		return err
	}
	all, err := w.Exchanges()
	r.unit = "request"
	r.passed = len(all)
	if err != nil || before == nil {
		return err
	}
	if len(all) == 0 {
		r.missing = "nothing at all went through the proxy"
	}
	for _, e := range all[before.passed:] {
		if !surface.RequestMatches(wanted, address, backend.Request{Method: e.Method, URL: e.URL, Status: e.Status}) {
			continue
		}
		if e.Cut {
			return errTooLarge
		}
		if e.Body, err = decoded(e); err != nil {
			return err
		}
		found := record{text: string(e.Body), fields: []field{
			{"method", value{text: e.Method}}, {"url", value{text: e.URL}}, {"status", value{strconv.Itoa(e.Status), numberValue}}, {"body", value{text: string(e.Body)}},
		}}
		r.records = append(r.records, found)
	}
	r.text = joined(r.records)
	return nil
}

func decoded(e proxy.Exchange) ([]byte, error) {
	switch encoding := strings.ToLower(e.Header.Get("Content-Encoding")); encoding {
	case "", "identity":
		return e.Body, nil
	case "gzip":
		plain, err := gzip.NewReader(bytes.NewReader(e.Body))
		if err != nil {
			return nil, err
		}
		return readAtMost(plain)
	default:
		return nil, fmt.Errorf("a request's body is encoded as %s", encoding)
	}
}
