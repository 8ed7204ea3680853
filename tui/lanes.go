package tui

import (
	"cmp"
	"slices"

	"github.com/assay/assay/internal/flake"
	"github.com/assay/assay/internal/ink"
	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/tui/internal/widget"
)

// lane is the calls of one process. Each has its place among all the calls.
type lane struct {
	process string
	marks   map[int]string
	// swapped says that it has one of the two calls that changed places.
	swapped bool
}

// drawLanes draws a lane for each process, with the calls at two sites marked A and B.
func drawLanes(calls []event.Call, sites []string, box widget.Box) []string {
	const widestName = 18
	if len(calls) == 0 {
		return styled(ink.Faint, "The system calls of this attempt were not watched.", box.W)
	}
	nameWidth := min(widestName, box.W/2)
	calls = slices.SortedStableFunc(slices.Values(calls), func(a, b event.Call) int {
		return cmp.Compare(a.AtUS+a.HeldUS, b.AtUS+b.HeldUS)
	})
	var legend []string
	for _, c := range calls {
		if i := slices.Index(sites, c.Site); i >= 0 {
			legend = append(legend, styled(ink.Doubt, siteMark(i)+" "+flake.DescribeCall(c), box.W)...)
		}
	}
	columns := max(box.W-nameWidth-1, 1)
	lanes := lanesOf(calls, sites, columns)
	// Where there are too many, the lanes of other processes give way, the earliest first.
	for i := 0; i < len(lanes) && len(lanes)+len(legend)+1 > box.H; i++ {
		if !lanes[i].swapped {
			lanes = slices.Delete(lanes, i, i+1)
			i--
		}
	}
	var lines []string
	for _, l := range lanes {
		line := ink.Fit(ink.Plain(l.process), nameWidth) + " "
		for column := range columns {
			line += cmp.Or(l.marks[column], " ") //nolint:modernize // a row is short
		}
		lines = append(lines, line)
	}
	return slices.Concat(lines, []string{""}, legend)
}

func siteMark(i int) string { return string(rune('A' + i)) }

// threadApart returns the thread that gets a lane of its own, where two threads of one process changed places.
func threadApart(calls []event.Call, sites []string) int {
	swapped := slices.DeleteFunc(slices.Clone(calls), func(c event.Call) bool {
		return !slices.Contains(sites, c.Site)
	})
	if len(swapped) != 2 || swapped[0].Pid != swapped[1].Pid || swapped[0].Thread == swapped[1].Thread {
		return 0
	}
	return max(swapped[0].Thread, swapped[1].Thread)
}

func lanesOf(calls []event.Call, sites []string, columns int) []*lane {
	var lanes []*lane
	byOwner := map[int]*lane{}
	apart := threadApart(calls, sites)
	for n, c := range calls {
		owner := c.Pid
		if c.Thread == apart {
			owner = -apart
		}
		l := byOwner[owner]
		if l == nil {
			l = &lane{marks: map[int]string{}}
			byOwner[owner] = l
			lanes = append(lanes, l)
		}
		l.process = c.Process // a child has its parent's name until it starts a program
		if c.Thread == apart {
			l.process = "a thread of it"
		}
		column := n * columns / len(calls)
		if i := slices.Index(sites, c.Site); i >= 0 {
			l.marks[column] = ink.Doubt(siteMark(i))
			l.swapped = true
		} else if l.marks[column] == "" {
			l.marks[column] = ink.Faint("·")
		}
	}
	return lanes
}
