package screen

// defaultTabs has a stop at every eighth column.
func defaultTabs(cols int) []bool {
	const every = 8
	tabs := make([]bool, cols)
	for col := 0; col < cols; col += every {
		tabs[col] = true
	}
	return tabs
}

// tab moves over n stops, to the right if step is 1 and to the left if it is -1.
func (e *Emulator) tab(n, step int) {
	for n > 0 && !e.atEdge && e.at.Col+step >= 0 && e.at.Col+step < e.lineEnd() {
		e.at.Col += step
		if e.tabs[e.at.Col] {
			n--
		}
	}
}

func (e *Emulator) clearTabs(which int) {
	const here, all = 0, 3
	if which == all {
		clear(e.tabs)
	} else if which == here && !e.atEdge {
		e.tabs[e.at.Col] = false
	}
}
