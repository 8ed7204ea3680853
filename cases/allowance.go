package cases

import (
	"regexp"
	"regexp/syntax"
)

// A small file can stand for a great deal, through aliases, matrices, flows and repeats in a regex. So reading one
// draws on an allowance. The costs are roughly bytes of memory, or the time that filling those takes.
const (
	fileAllowance     = 600 << 20
	costOfCase        = 4 << 10
	costOfStep        = 2 << 10
	costOfValue       = 32
	costOfByte        = 8
	costOfPatternByte = 256
	// A class of Unicode's has thousands of characters, and a range that ignores case is gone through one by one.
	costOfClass       = 64 << 10
	costOfRange       = 64 << 10
	costOfVastRange   = 2 << 20
	costOfInstruction = 256

	maxProblems = 1000
)

// allowance is what is left for one file. A nil allowance has no limit.
type allowance struct {
	spent   int
	weights map[*node]int
	// patterns has those that have been compiled, which cost nothing more.
	patterns map[string]*regexp.Regexp
}

func newAllowance() *allowance {
	return &allowance{weights: map[*node]int{}, patterns: map[string]*regexp.Regexp{}}
}

func (a *allowance) usedUp() bool { return a != nil && a.spent > fileAllowance }

// spend reports whether there was enough.
func (a *allowance) spend(cost int) bool {
	if a != nil {
		a.spent = min(a.spent+cost, fileAllowance+1)
	}
	return !a.usedUp()
}

// spendOn spends what it takes to go through a node once, with its aliases expanded.
func (a *allowance) spendOn(n *node) bool { return a == nil || a.spend(a.weigh(n)) }

func (a *allowance) weigh(n *node) int {
	if n == nil {
		return 0
	}
	weight := costOfValue + costOfByte*len(n.value)
	if n.kind == scalarNode {
		return weight
	}
	if known, weighed := a.weights[n]; weighed {
		return known
	}
	weight += len(n.pairs) * len(n.pairs) // a key is found by going through them
	for _, item := range n.items {
		weight = min(weight+a.weigh(item), fileAllowance+1)
	}
	for _, p := range n.pairs {
		weight = min(weight+a.weigh(p.key)+a.weigh(p.value), fileAllowance+1)
	}
	a.weights[n] = weight
	return weight
}

// compile returns nil and no error if there is not enough left.
func (a *allowance) compile(source string) (*regexp.Regexp, error) {
	if a == nil {
		return regexp.Compile(source)
	}
	if re := a.patterns[source]; re != nil {
		if !a.spend(costOfByte * len(source)) {
			return nil, nil
		}
		return re, nil
	}
	if !a.spend(costOfParsing(source)) {
		return nil, nil
	}
	tree, err := syntax.Parse(source, syntax.Perl)
	if err != nil || !a.spend(costOfInstruction*instructionsIn(tree)) {
		return nil, err
	}
	a.patterns[source], err = regexp.Compile(source)
	return a.patterns[source], err
}

var (
	unicodeClass = regexp.MustCompile(`\\[pP]`)
	wideRange    = regexp.MustCompile(`-(?:\\x\{|[^\x00-\x7f])`)
	vastRange    = regexp.MustCompile(`-(?:\\x\{[[:xdigit:]]{4}|[^\x00-\x{7ff}])`)
	ignoresCase  = regexp.MustCompile(`\(\?[a-zA-Z]*i`)
)

func costOfParsing(source string) int {
	count := func(re *regexp.Regexp) int { return len(re.FindAllStringIndex(source, fileAllowance/costOfClass+1)) }
	cost := costOfPatternByte*len(source) + costOfClass*count(unicodeClass)
	if ignoresCase.MatchString(source) {
		cost += costOfRange*count(wideRange) + costOfVastRange*count(vastRange)
	}
	return cost
}

func instructionsIn(re *syntax.Regexp) int {
	n := 1
	if re.Op == syntax.OpLiteral {
		n = len(re.Rune)
	}
	for _, sub := range re.Sub {
		n += instructionsIn(sub)
	}
	if re.Op == syntax.OpRepeat {
		n *= max(re.Min, re.Max, 1)
	}
	return min(n, fileAllowance/costOfInstruction+1)
}
