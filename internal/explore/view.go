package explore

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"math/bits"
	"regexp"
	"slices"
	"strings"

	"github.com/assay/assay/internal/base/pattern"
	"github.com/assay/assay/ptydriver/screen"
	"github.com/assay/assay/ptydriver/screen/layout"
)

// view is what a walker makes of a frame.
type view struct {
	frame *screen.Frame
	// features say which screen it is. They leave out its data: items, numbers, and what was typed.
	features []string
	// loose has those of them that mere text could be taken for: a bar of hints, or a heading.
	loose []string
	lines []string
	// id is a digest of the features.
	id    string
	hints []hint
	// fill says how much the screen holds, and place where its selection is.
	fill, place int
	// spots are worth a click.
	spots []screen.Point
	words []string
}

// marker is in each word that a walker types, so that such words are not taken for the program's.
const marker = "zq"

var (
	wordPattern = pattern.Lazy(`[\pL\pM\pN_]+`)
	plainWord   = regexp.MustCompile(`^[A-Za-z]{2,24}$`)
	// suggestion matches the part of a prompt that offers an answer.
	suggestion = regexp.MustCompile(`[\[(].*`)
	// promptPattern matches a label that asks for text.
	promptPattern = pattern.Lazy(`^[\s│┃║|]*([:/?]|[^:?>$]{0,60}[:?>$])`)
)

// wordsOf returns the words of a text that are likely to be the same next time.
func wordsOf(text string) (words []string) {
	for _, word := range wordPattern().FindAllString(text, -1) {
		if plainWord.MatchString(word) && !strings.Contains(word, marker) {
			words = append(words, word)
		}
	}
	return words
}

// gist returns the first few steady words of a text.
func gist(text string) string {
	const most = 3
	words := wordsOf(text)
	return strings.Join(words[:min(len(words), most)], " ")
}

func read(f *screen.Frame) *view {
	v := &view{frame: f}
	lines := concealed(f)
	v.lines = lines
	var used []int
	for row := range f.Rows {
		if lines[row] != "" {
			used = append(used, row)
			v.words = append(v.words, wordsOf(lines[row])...)
		}
	}
	v.readPanes(layout.Of(f), len(used))
	v.readPrompt(lines)
	v.readHints(lines, used)
	if len(v.features) == 0 && len(used) > 0 {
		v.loose = []string{v.heading(used)}
		v.features = slices.Clone(v.loose)
	}
	v.readTab(used)
	v.features = slices.DeleteFunc(v.features, func(feature string) bool { return feature == "" })
	sum := sha256.Sum256([]byte(strings.Join(slices.Compact(slices.Sorted(slices.Values(v.features))), "\n")))
	v.id = hex.EncodeToString(sum[:4])
	return v
}

// readPanes takes the titles, the focus and the buttons for features. What lies on top comes first.
func (v *view) readPanes(l *layout.Layout, rows int) {
	const exactUpTo, furthest = 6, 12
	items := 0
	for _, p := range slices.Backward(l.Panes) {
		title := gist(p.Title)
		if strings.ContainsAny(p.Title, "/~") { // a path is data
			title = ""
		}
		v.features = append(v.features, title)
		if focused, _ := l.HasFocus(p); focused && title != "" && len(l.Panes) > 1 {
			v.features = append(v.features, "in "+title)
		}
		for i, button := range p.Buttons {
			v.features = append(v.features, "["+gist(button.Text)+"]")
			if button.Selected {
				v.place += (i + 1) * (furthest + 2)
			}
		}
		for _, item := range slices.Concat(p.Items, p.Buttons) {
			v.addSpot(item)
		}
		items += len(p.Items)
	}
	if list, err := l.List(); err == nil {
		items = len(list.Items)
		at := slices.IndexFunc(list.Items, func(item layout.Item) bool { return item.Selected })
		if v.place += min(at+1, furthest); at >= furthest && at == items-1 {
			v.place++
		}
	}
	if v.fill = cmp.Or(items, rows); v.fill > exactUpTo {
		v.fill = exactUpTo + bits.Len(uint(v.fill))
	}
	v.features = slices.DeleteFunc(v.features, func(feature string) bool { return feature == "" })
}

func (v *view) addSpot(item layout.Item) {
	found := v.frame.Find(item.Text, screen.Rect{Row: item.Row, Rows: 1})
	if len(found) > 0 && len(found[0].Cells) > 0 {
		v.spots = append(v.spots, found[0].Cells[0])
	}
}

// readPrompt takes the label before the cursor for a feature.
func (v *view) readPrompt(lines []string) {
	f := v.frame
	if f.Modes.Has(screen.CursorHidden) || f.Cursor.Row >= len(lines) {
		return
	}
	if m := promptPattern().FindStringSubmatch(lines[f.Cursor.Row]); m != nil && f.Cursor.Col >= len([]rune(m[0])) {
		v.features = slices.Insert(v.features, 0, gist(suggestion.ReplaceAllString(m[1], ""))+m[1][len(m[1])-1:])
	}
}

// readHints gathers the hints of all lines. Those of a bar, which is a row of several at the top or the bottom, are
// features.
func (v *view) readHints(lines []string, used []int) {
	const top, bottom, mostWordsEach = 2, 3, 3
	for i, row := range used {
		hints := hintsOf(lines[row])
		v.hints = append(v.hints, hints...)
		// The rows of a table often begin with numbers.
		hints = slices.DeleteFunc(hints, func(h hint) bool {
			return '0' <= h.key.Code && h.key.Code <= '9' || len(wordsOf(h.label)) == 0
		})
		several := slices.ContainsFunc(hints, func(h hint) bool { return h.label != hints[0].label })
		isSentence := len(wordsOf(lines[row])) > mostWordsEach*len(hints)
		if !several || isSentence || i >= top && i < len(used)-bottom {
			continue
		}
		for _, h := range hints {
			v.loose = append(v.loose, h.key.String()+" "+h.label)
		}
	}
	v.features = append(v.features, v.loose...)
}

// heading returns the first word of a status line at the bottom, or else the first words of the screen.
func (v *view) heading(used []int) string {
	const lastRows = 2
	f := v.frame
	for _, row := range slices.Backward(used) {
		style := f.At(screen.Point{Row: row}).Style
		marked := style.Attrs&screen.Inverse != 0 || style.BG != f.At(screen.Point{Row: f.Size.Rows / 2}).Style.BG
		if words := wordsOf(v.lines[row]); row >= f.Size.Rows-lastRows && marked && len(words) > 0 {
			return words[0]
		}
	}
	return gist(v.lines[used[0]])
}

// firm returns the features that are not loose: titles, buttons, a prompt and a tab.
func (v *view) firm() []string { return without(v.features, v.loose) }

// scrolled reports whether most lines of one view are in the other, on another row.
func scrolled(before, after *view) bool {
	moved, used := 0, 0
	for row, line := range after.lines {
		if line == "" {
			continue
		}
		used++
		if row < len(before.lines) && before.lines[row] != line && slices.Contains(before.lines, line) {
			moved++
		}
	}
	return 2*moved > used
}

// readTab takes the marked word of the first row for a feature, if the row has other words too.
func (v *view) readTab(used []int) {
	if len(used) == 0 {
		return
	}
	var marked, plain strings.Builder
	for _, cell := range v.frame.Rows[used[0]].Concealed().Cells {
		into, other := &plain, &marked
		if cell.Style.Attrs&screen.Inverse != 0 {
			into, other = other, into
		}
		into.WriteString(cell.Text)
		other.WriteString(" ")
	}
	if tab := gist(marked.String()); tab != "" && gist(plain.String()) != "" {
		v.features = slices.Insert(v.features, 0, "tab "+tab)
	}
}

// nameBeside returns a name for the screen, from what another screen does not have. A title says more than the
// first words that are new, and those more than a hint.
func (v *view) nameBeside(other *view) string {
	const most = 2
	own := without(v.firm(), other.features)
	own = slices.DeleteFunc(slices.Clone(own), func(feature string) bool {
		title, isFocus := strings.CutPrefix(feature, "in ")
		return isFocus && slices.Contains(own, title)
	})
	for _, line := range v.lines {
		if len(own) == 0 && len(without(wordsOf(line), other.words)) > 0 {
			own = []string{gist(line)}
		}
	}
	if len(own) == 0 {
		own = slices.Concat(without(v.loose, other.loose), v.features)
	}
	return cmp.Or(strings.Join(own[:min(len(own), most)], ", "), "blank")
}

func without(all, some []string) []string {
	return slices.DeleteFunc(slices.Clone(all), func(text string) bool { return slices.Contains(some, text) })
}

// concealed returns a frame's lines without the text that its program hid.
func concealed(f *screen.Frame) []string {
	lines := make([]string, len(f.Rows))
	for i, row := range f.Rows {
		lines[i] = row.Concealed().String()
	}
	return lines
}
