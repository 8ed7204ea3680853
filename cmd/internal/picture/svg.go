package picture

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"image/color"
	"io"
	"strconv"
	"strings"

	"github.com/assay/assay/ptydriver/screen"
)

func hex(c color.RGBA) string { return fmt.Sprintf("#%02x%02x%02x", c.R, c.G, c.B) }

// SVG writes the frame as an SVG, whose text is set in the viewer's monospace
// font with each character pinned to its column.
func SVG(w io.Writer, f *screen.Frame) error {
	l := lay(f)
	var b bytes.Buffer
	fmt.Fprintf(&b, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d">`+"\n", l.width, l.height)
	fmt.Fprintf(&b, `<rect width="%d" height="%d" rx="6" fill="%s"/>`+"\n", l.width, l.height, hex(background))
	b.WriteString(`<g shape-rendering="crispEdges">` + "\n")
	for _, r := range l.rects {
		fmt.Fprintf(&b, `<rect x="%d" y="%d" width="%d" height="%d" fill="%s"/>`+"\n", r.x, r.y, r.w, r.h, hex(r.fill))
	}
	fmt.Fprintf(&b, "</g>\n"+`<g font-family="ui-monospace,Menlo,Consolas,'DejaVu Sans Mono',monospace" font-size="%d">`+"\n", fontSize)
	for rest := l.glyphs; len(rest) > 0; {
		rest = rest[writeText(&b, rest):]
	}
	b.WriteString("</g>\n</svg>\n")
	_, err := w.Write(b.Bytes())
	return err
}

// writeText writes the glyphs that can share the first one's element, with the
// single spaces between them, and returns how many those are.
func writeText(b *bytes.Buffer, glyphs []glyph) int {
	first, n := glyphs[0], 1
	text, xs := first.text, []string{strconv.Itoa(first.x)}
	for ; n < len(glyphs) && len(first.text) == 1; n++ {
		g, gap := glyphs[n], glyphs[n].x-glyphs[n-1].x
		if len(g.text) > 1 || gap > 2*cellWidth || g.y != first.y || g.fill != first.fill || g.bold != first.bold || g.italic != first.italic {
			break
		}
		if gap > cellWidth {
			text, xs = text+" ", append(xs, strconv.Itoa(g.x-cellWidth))
		}
		text, xs = text+g.text, append(xs, strconv.Itoa(g.x))
	}
	fmt.Fprintf(b, `<text x="%s" y="%d" fill="%s"`, strings.Join(xs, " "), first.y+baseline, hex(first.fill))
	if first.bold {
		b.WriteString(` font-weight="bold"`)
	}
	if first.italic {
		b.WriteString(` font-style="italic"`)
	}
	b.WriteByte('>')
	_ = xml.EscapeText(b, []byte(text)) // a buffer takes anything
	b.WriteString("</text>\n")
	return n
}
