package cli

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/assay/assay/cmd/internal/picture"
	"github.com/assay/assay/golden"
	"github.com/assay/assay/internal/asciicast"
	"github.com/assay/assay/internal/base/spelling"
	"github.com/assay/assay/ptydriver/screen"
	"github.com/assay/assay/ptydriver/screen/layout"
)

var renderFormats = map[string]func(io.Writer, *screen.Frame) error{
	"text": func(w io.Writer, f *screen.Frame) error {
		_, err := fmt.Fprintln(w, f)
		return err
	},
	"ansi": func(w io.Writer, f *screen.Frame) (err error) {
		for _, row := range f.Rows {
			_, err = fmt.Fprintln(w, row.ANSI())
		}
		return err
	},
	"json": func(w io.Writer, f *screen.Frame) error { return json.NewEncoder(w).Encode(f) },
	"tree": func(w io.Writer, f *screen.Frame) error {
		_, err := io.WriteString(w, cmp.Or(layout.Of(f).Tree(), "no panes, and no list with a selection\n"))
		return err
	},
	"svg": picture.SVG,
	"png": picture.PNG,
}

type renderOptions struct {
	size, format, output, engine string
	at                           time.Duration
	asJSON                       bool
}

func (a *app) renderCommand() *cobra.Command {
	var o renderOptions
	cmd := &cobra.Command{
		Use:   "render FILE",
		Short: "Draw raw output, an asciicast or a baseline as text, JSON, SVG or PNG",
		Long: "Draws the screen that raw terminal output or an asciicast (version 1, 2 or 3) leaves, " +
			"or that a baseline holds.\nFILE may be - for standard input.",
		Example: "  assay render output.bin --size 120x40\n  assay render session.cast --at 1.5s -o screen.svg",
		Args:    takes(1, 1),
		RunE:    func(_ *cobra.Command, args []string) error { return a.render(args[0], o) },
	}
	flags := cmd.Flags()
	flags.StringVar(&o.size, "size", "", "the screen's `COLSxROWS` (default: the recording's, or 80x24)")
	flags.StringVar(&o.format, "format", "",
		"text, ansi, json, tree, svg or png (default: by the output's suffix, or text)")
	flags.StringVarP(&o.output, "output", "o", "", "write to `FILE`")
	flags.StringVar(&o.engine, "emulator", "", "cvt (the default) or vt10x")
	flags.DurationVar(&o.at, "at", 0, "stop this far into a recording")
	addJSONFlag(cmd, &o.asJSON)
	return cmd
}

func (a *app) render(name string, o renderOptions) error {
	if suffix := strings.ToLower(strings.TrimPrefix(filepath.Ext(o.output), ".")); o.asJSON {
		o.format = cmp.Or(o.format, "json")
	} else if renderFormats[suffix] != nil {
		o.format = cmp.Or(o.format, suffix)
	}
	write := renderFormats[cmp.Or(o.format, "text")]
	if write == nil {
		return usagef("unknown format %q; %s", o.format,
			spelling.Suggest(o.format, slices.Sorted(maps.Keys(renderFormats))))
	}
	if o.format == "png" && o.output == "" && a.stdout.isTerminal() {
		return usagef("a PNG cannot go to a terminal; add -o FILE")
	}
	data, err := a.readInput(name)
	if err != nil {
		return err
	}
	frame, err := lastFrame(data, o)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	var out bytes.Buffer
	if err := write(&out, frame); err != nil {
		return err
	}
	if o.output != "" {
		return a.writeFile(o.output, os.O_TRUNC, func(w io.Writer) error {
			_, err := out.WriteTo(w)
			return err
		})
	}
	_, err = a.stdout.file.Write(out.Bytes())
	return err
}

func (a *app) readInput(name string) ([]byte, error) {
	if name == "-" {
		return io.ReadAll(os.Stdin)
	}
	return os.ReadFile(a.path(name))
}

func lastFrame(data []byte, o renderOptions) (*screen.Frame, error) {
	if golden.IsBaseline(data) {
		snapshot, _, err := golden.Decode(data)
		if err == nil && snapshot.Frame() == nil {
			err = fmt.Errorf("this baseline is of the kind %s, and has no screen", snapshot.Kind())
		}
		if err != nil {
			return nil, err
		}
		return snapshot.Frame(), nil
	}
	cast, err := asciicast.Parse(data)
	if errors.Is(err, asciicast.ErrNotCast) {
		if o.at != 0 {
			return nil, errors.New("--at needs an asciicast, and this is raw output")
		}
		cast, err = &asciicast.Cast{Size: screen.Size{Cols: 80, Rows: 24}, Events: []asciicast.Event{{Code: asciicast.Output, Data: string(data)}}}, nil
		cast.Emulation.Images = true
	}
	if err == nil && o.size != "" {
		cast.Size, err = screen.ParseSize(o.size)
	}
	if err != nil {
		return nil, err
	}
	emulator, err := screen.NewWith(screen.Engine(o.engine), cast.Size, cast.Emulation)
	if err != nil {
		return nil, err
	}
	defer emulator.Close()
	for _, e := range cast.Events {
		if o.at != 0 && e.At > o.at {
			return emulator.Frame(), nil
		}
		e.Apply(emulator)
	}
	// A terminal gives up on an update that never ends, and shows what it has.
	asciicast.Event{Code: asciicast.Output, Data: "\x18\x1b[?2026l"}.Apply(emulator)
	return emulator.Frame(), nil
}
