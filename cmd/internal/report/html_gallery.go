package report

import (
	"encoding/base64"
	"encoding/json"
	"slices"
	"strings"

	"github.com/assay/assay/internal/ink"
	"github.com/assay/assay/internal/review"
	"github.com/assay/assay/ptydriver/screen"
)

// gallery holds each row and picture once, for all that refer to them by index.
type gallery struct {
	Rows     []json.RawMessage `json:"rows"`
	Pictures []string          `json:"pictures"`
	index    map[string]int
	size     int
}

// look is what the cells of a span share. Its colours are a palette's index or #rrggbb.
type look struct {
	FG screen.Color `json:"f,omitzero"`
	BG screen.Color `json:"b,omitzero"`
	// Changed says that the cells differ from the other side of a comparison.
	Changed bool `json:"m,omitempty"`
	attrs   screen.Attrs
}

// span is text that looks alike.
type span struct {
	Text string `json:"t"`
	look
	Attrs []string `json:"a,omitempty"`
}

// view is a screen's rows, or a picture counted from 1.
type view struct {
	Label   string `json:"label,omitempty"`
	Rows    []int  `json:"rows,omitempty"`
	Picture int    `json:"picture,omitempty"`
}

// keep returns an item's index, after add has stored it if it is new.
func (g *gallery) keep(key string, add func() int) int {
	if g.index == nil {
		g.index = map[string]int{}
	}
	if _, kept := g.index[key]; !kept {
		g.index[key] = add()
		g.size += len(key)
	}
	return g.index[key]
}

// rowCache knows a row by its memory, since the frames of a replay share the rows that did not change.
type rowCache map[rowIdentity]int

type rowIdentity struct {
	first *screen.Cell
	cells int
}

func (g *gallery) rows(rows []screen.Row, known rowCache) []int {
	const bytesOfIndex = 4
	indexes := make([]int, len(rows))
	for y, row := range rows {
		id := rowIdentity{cells: len(row.Cells)}
		if id.cells > 0 {
			id.first = &row.Cells[0]
		}
		if _, seen := known[id]; !seen {
			known[id] = g.row(row, nil)
		}
		indexes[y] = known[id]
	}
	g.size += bytesOfIndex * len(rows)
	return indexes
}

// markedRows keeps one side of a comparison.
func (g *gallery) markedRows(c *review.Comparison, side review.Side) []int {
	rows := c.Plain(side)
	changed := make([][]bool, len(rows))
	for _, mark := range c.Marks(side) {
		if mark.Cursor && mark.From == mark.To {
			continue
		}
		// Where something is missing on this side, the mark is on the cell where it would be.
		to := max(mark.To, mark.From+1)
		if mark.From == mark.To && rows[mark.Row].At(mark.From) != screen.Blank {
			continue
		}
		changed[mark.Row] = append(changed[mark.Row], make([]bool, max(to-len(changed[mark.Row]), 0))...)
		copy(changed[mark.Row][mark.From:to], slices.Repeat([]bool{true}, to-mark.From))
	}
	indexes := make([]int, len(rows))
	for y, row := range rows {
		indexes[y] = g.row(row, changed[y])
	}
	return indexes
}

func (g *gallery) row(row screen.Row, changed []bool) int {
	row = row.Concealed()
	lookAt := func(x int) look {
		style := row.At(x).Style
		return look{FG: style.FG, BG: style.BG, attrs: style.Attrs, Changed: x < len(changed) && changed[x]}
	}
	spans := []span{}
	for x, width := 0, max(len(row.Cells), len(changed)); x < width; {
		shared := lookAt(x)
		var text strings.Builder
		for ; x < width && lookAt(x) == shared; x++ {
			text.WriteString(row.At(x).Text)
		}
		spans = append(spans, span{Text: ink.Safe(text.String()), look: shared, Attrs: shared.attrs.Names()})
	}
	data, _ := json.Marshal(spans) // they are plain data
	return g.keep(string(data), func() int {
		g.Rows = append(g.Rows, data)
		return len(g.Rows) - 1
	})
}

func (g *gallery) picture(png []byte) int {
	if len(png) == 0 {
		return 0
	}
	text := base64.StdEncoding.EncodeToString(png)
	return g.keep(text, func() int {
		g.Pictures = append(g.Pictures, text)
		return len(g.Pictures)
	})
}
