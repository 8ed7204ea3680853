package imagematch

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"golang.org/x/image/draw"
)

// Word is text that was read from pixels, and so may have been misread.
type Word struct {
	Text string
	Box  image.Rectangle
}

// Text is a screen's words, line by line.
type Text [][]Word

func (t Text) String() string {
	var b strings.Builder
	for _, line := range t {
		for i, word := range line {
			b.WriteString(strings.Repeat(" ", min(i, 1)) + word.Text)
		}
		b.WriteByte('\n')
	}
	return strings.TrimSuffix(b.String(), "\n")
}

// content returns the part of a picture that is not the colour of its corner, with a margin.
func content(p *image.NRGBA) image.Rectangle {
	const margin = 8
	plain := image.NewNRGBA(p.Rect)
	for pixel := range slices.Chunk(plain.Pix, 4) {
		copy(pixel, p.Pix[len(p.Pix)-4:])
	}
	if box := Changed(p, plain, p.Rect); !box.Empty() {
		return box.Inset(-margin).Intersect(p.Rect)
	}
	return image.Rectangle{}
}

// onPaper turns each pixel into how far it is from the commonest shade around it, as dark on white.
// So text is alike whatever it is written on: a light button, a dark bar or a selection.
func onPaper(grey *image.Gray) *image.Gray {
	const tile, reach, noise, gain = 4, 10, 16, 2
	paper := image.NewGray(grey.Rect)
	for y := grey.Rect.Min.Y; y < grey.Rect.Max.Y; y += tile {
		for x := grey.Rect.Min.X; x < grey.Rect.Max.X; x += tile {
			var counts [32]int
			around := image.Rect(x-reach, y-reach, x+tile+reach, y+tile+reach).Intersect(grey.Rect)
			for row := around.Min.Y; row < around.Max.Y; row++ {
				for _, shade := range grey.Pix[grey.PixOffset(around.Min.X, row):grey.PixOffset(around.Max.X, row)] {
					counts[shade>>3]++
				}
			}
			ground := slices.Index(counts[:], slices.Max(counts[:]))<<3 + 4
			for row := y; row < min(y+tile, grey.Rect.Max.Y); row++ {
				for i := grey.PixOffset(x, row); i < grey.PixOffset(min(x+tile, grey.Rect.Max.X), row); i++ {
					apart := max(int(grey.Pix[i])-ground, ground-int(grey.Pix[i]))
					paper.Pix[i] = uint8(min(max(255-gain*(apart-noise), 0), 255))
				}
			}
		}
	}
	return paper
}

// prepare returns a part of a picture as Tesseract reads best: enlarged, grey, and dark on light.
func prepare(p *image.NRGBA, part image.Rectangle, scale int) []byte {
	grey := image.NewGray(part)
	draw.Draw(grey, part, p, part.Min, draw.Src)
	grey = onPaper(grey)
	large := image.NewRGBA(image.Rectangle{Max: part.Size().Mul(scale)})
	draw.BiLinear.Scale(large, large.Rect, grey, part, draw.Src, nil)
	file := fmt.Appendf(nil, "P5 %d %d 255\n", large.Rect.Dx(), large.Rect.Dy())
	for i := 0; i < len(large.Pix); i += 4 {
		file = append(file, large.Pix[i])
	}
	return file
}

// Read runs the Tesseract at a path on a picture.
func Read(ctx context.Context, tesseract string, env []string, p *image.NRGBA) (Text, error) {
	const patience, scale = 30 * time.Second, 2
	part := content(p)
	if part.Empty() {
		return nil, nil
	}
	bounded, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var complaint strings.Builder
	cmd := exec.CommandContext(bounded, tesseract, "stdin", "stdout", "--psm", "11", "--dpi", "300", "-c", "tessedit_create_tsv=1")
	cmd.Stdin = bytes.NewReader(prepare(p, part, scale))
	cmd.Stderr = &complaint
	cmd.Env = append(slices.Clip(env), "OMP_THREAD_LIMIT=1")
	table, err := cmd.Output()
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	} else if err != nil {
		return nil, fmt.Errorf("tesseract failed: %v: %.300s", err, strings.TrimSpace(complaint.String())) //nolint:errorlint // its deadline is no interrupt
	}
	var words []Word
	for line := range strings.Lines(string(table)) {
		const left, text = 6, 11
		if fields := strings.Split(strings.TrimRight(line, "\r\n"), "\t"); len(fields) > text && fields[0] == "5" && strings.TrimSpace(fields[text]) != "" {
			var n [4]int
			for i := range n {
				n[i], _ = strconv.Atoi(fields[left+i])
			}
			words = append(words, Word{fields[text], image.Rect(n[0]/scale, n[1]/scale, (n[0]+n[2])/scale+1, (n[1]+n[3])/scale+1).Add(part.Min)})
		}
	}
	return inLines(words), nil
}

// inLines puts words whose middles are level on one line, in reading order.
func inLines(words []Word) (lines Text) {
	middle := func(w Word) int { return (w.Box.Min.Y + w.Box.Max.Y) / 2 }
	slices.SortStableFunc(words, func(a, b Word) int { return middle(a) - middle(b) })
	for i, w := range words {
		if i == 0 || middle(w)-middle(words[i-1]) > max(w.Box.Dy(), words[i-1].Box.Dy())/2 {
			lines = append(lines, nil)
		}
		lines[len(lines)-1] = append(lines[len(lines)-1], w)
	}
	for _, line := range lines {
		slices.SortStableFunc(line, func(a, b Word) int { return a.Box.Min.X - b.Box.Min.X })
	}
	return lines
}

// letters keeps what Tesseract reads reliably: letters and digits, whatever their case.
func letters(text string) []rune {
	return slices.DeleteFunc([]rune(strings.ToLower(text)), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// Find returns where a phrase is, as whole words. If it is nowhere and loosely is set, one letter in
// eight may have been misread; a digit may not.
func (t Text) Find(phrase string, loosely bool) (found []image.Rectangle) {
	const lettersPerSlip = 8
	wanted := letters(phrase)
	found = t.find(wanted, 0)
	if len(found) == 0 && loosely {
		found = t.find(wanted, len(wanted)/lettersPerSlip)
	}
	return found
}

func (t Text) find(wanted []rune, slips int) (found []image.Rectangle) {
	for _, line := range t {
		for first := range line {
			var read []rune
			var box image.Rectangle
			for i := first; i < len(line) && len(read) < len(wanted) && len(letters(line[first].Text)) > 0; i++ {
				read = append(read, letters(line[i].Text)...)
				box = box.Union(line[i].Box)
			}
			if len(read) > 0 && alike(read, wanted, slips) {
				found = append(found, box)
			}
		}
	}
	return found
}

func alike(read, wanted []rune, slips int) bool {
	if len(read) != len(wanted) {
		return false
	}
	for i, r := range read {
		if r != wanted[i] {
			slips--
			if slips < 0 || unicode.IsDigit(wanted[i]) {
				return false
			}
		}
	}
	return true
}
