package explore

import (
	"slices"
	"strings"
	"sync"

	"github.com/assay/assay/cases/key"
)

// shrinker looks for the fewest and plainest inputs that still bring a fault about.
type shrinker struct {
	// fails replays some inputs. If they bring the fault about, it returns those that were given until then.
	fails func([]input) ([]input, bool)
	// atOnce is how many replays can be made at the same time.
	atOnce int
	// spent reports whether there is no time for more.
	spent func() bool

	best  []input
	tried map[string]bool
}

func (s *shrinker) shrink(inputs []input) []input {
	s.best = inputs
	s.tried = map[string]bool{}
	s.takeFirst(s.tails())
	for span := len(s.best) / 2; span > 1; span /= 2 {
		s.dropAll(span, span)
	}
	for before := -1; before != len(s.best) && !s.spent(); {
		before = len(s.best)
		s.dropAll(1, 1)
		// What opens a dialog and what closes it can go only together.
		for _, span := range []int{2, 3, 4} {
			s.dropAll(span, 1)
		}
		s.takeFirst(s.withoutPairs())
		s.takeFirst(s.repeats())
		s.simplifyAll()
	}
	return s.best
}

// takeFirst makes the first candidate that fails the best, and returns its index, or -1.
func (s *shrinker) takeFirst(candidates [][]input) int {
	for start := 0; start < len(candidates) && !s.spent(); start += s.atOnce {
		batch := candidates[start:min(start+s.atOnce, len(candidates))]
		given := make([][]input, len(batch))
		failed := make([]bool, len(batch))
		var replays sync.WaitGroup
		for i, candidate := range batch {
			if name := strings.Join(stepsOf(candidate), "\n"); !s.tried[name] {
				s.tried[name] = true
				replays.Go(func() { given[i], failed[i] = s.fails(candidate) })
			}
		}
		replays.Wait()
		if i := slices.Index(failed, true); i >= 0 {
			for j := i + 1; j < len(batch); j++ { // they may be wanted again
				s.tried[strings.Join(stepsOf(batch[j]), "\n")] = !failed[j]
			}
			s.best = given[i]
			return start + i
		}
	}
	return -1
}

// tails are the last few inputs alone, which is often all that it takes.
func (s *shrinker) tails() (candidates [][]input) {
	for n := 1; n < len(s.best); n += (n + 1) / 2 {
		candidates = append(candidates, s.best[len(s.best)-n:])
	}
	return candidates
}

// dropAll leaves out each run of so many inputs that is not needed.
func (s *shrinker) dropAll(span, stride int) {
	for from := 0; ; {
		var candidates [][]input
		for at := from; at+span <= len(s.best); at += stride {
			candidates = append(candidates, slices.Concat(s.best[:at], s.best[at+span:]))
		}
		taken := s.takeFirst(candidates)
		if taken < 0 {
			return
		}
		from += taken * stride
	}
}

// withoutPairs leaves out two inputs that are apart, such as a step down and a later step up.
func (s *shrinker) withoutPairs() (candidates [][]input) {
	const longest = 9
	if len(s.best) > longest {
		return nil
	}
	for i := range s.best {
		for j := i + 2; j < len(s.best); j++ {
			candidates = append(candidates, slices.Concat(s.best[:i], s.best[i+1:j], s.best[j+1:]))
		}
	}
	return candidates
}

// repeats leaves out a short run, and with it a later single input, such as adding an item and deleting one more.
func (s *shrinker) repeats() (candidates [][]input) {
	const longest = 30
	if len(s.best) > longest {
		return nil
	}
	for i, in := range s.best {
		// An input that is there several times stands for all of them.
		if slices.Index(s.best, in) != i || !slices.Contains(s.best[i+1:], in) {
			continue
		}
		last := s.best[len(s.best)-1]
		for n := 1; n < len(s.best)-1 && n <= longest/2; n++ {
			candidates = append(candidates, append(slices.Repeat([]input{in}, n), last))
		}
	}
	return candidates
}

func (s *shrinker) simplifyAll() {
	for i := range len(s.best) {
		for again := true; again && i < len(s.best); {
			var candidates [][]input
			for _, plainer := range s.best[i].plainer() {
				candidates = append(candidates, slices.Concat(s.best[:i], []input{plainer}, s.best[i+1:]))
			}
			again = s.takeFirst(candidates) >= 0
		}
	}
}

// plainer lists inputs that are simpler or milder than this one, the plainest first.
func (in input) plainer() (all []input) {
	switch in.action {
	case typeText, paste:
		text, entered := strings.CutSuffix(in.text, "\n")
		runes := []rune(text)
		if len(runes) == 1 && !entered {
			all = append(all, input{key: key.Typing(runes[0])})
		}
		var shorter []string
		if text != "a" {
			shorter = append(shorter, "a")
		}
		if n := len(runes); n > 1 {
			shorter = append(shorter, string(runes[:n/2]), string(runes[n/2:]))
		}
		for _, text := range shorter {
			if entered {
				text += "\n"
			}
			all = append(all, typing(text), input{action: in.action, text: text})
		}
	case resize:
		for _, size := range sizes[:max(slices.Index(sizes, in.size), 0)] {
			all = append(all, input{action: resize, size: size})
		}
	case doubleClick, rightClick:
		all = append(all, input{action: click, at: in.at})
	default:
	}
	return slices.Compact(all)
}
