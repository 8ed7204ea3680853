package runs

import (
	"testing"

	"github.com/assay/assay/ptydriver/screen"
)

func TestFramesShareOnlyRowsThatLookAlike(t *testing.T) {
	first := screen.OfText("moved\nrestyled")
	second := screen.OfText("restyled\nmoved")
	second.Rows[0].Cells[0].Style.Attrs = screen.Bold
	rows := sharedRows{}
	rows.share(first)
	rows.share(second)
	if &first.Rows[0].Cells[0] != &second.Rows[1].Cells[0] {
		t.Error("a row that has only moved is kept twice")
	}
	if first.Rows[1].Cells[0].Style.Attrs != 0 || second.Rows[0].Cells[0].Style.Attrs != screen.Bold {
		t.Error("two rows with the same text have lost the difference in their styles")
	}
}
