package keeper

import (
	"os"
	"sync"

	"github.com/creack/pty"
)

// terminals opens the next pseudo-terminal while a program starts, and closes used ones in the background. Both
// would otherwise take a tenth of a quick case.
type terminals struct {
	spare      chan pair
	background sync.WaitGroup
}

type pair struct{ master, slave *os.File }

func (p pair) close() {
	_ = p.master.Close() // it was never used
	_ = p.slave.Close()
}

// OpenTerminal returns a pseudo-terminal that no program has used.
func (t *terminals) OpenTerminal() (master, slave *os.File, err error) {
	select {
	case p := <-t.spare:
		return p.master, p.slave, nil
	default:
		return pty.Open()
	}
}

// DiscardTerminal closes the slave of a terminal that has been hung up.
func (t *terminals) DiscardTerminal(slave *os.File) {
	t.background.Go(func() { _ = slave.Close() }) // nothing was written through it
}

func (t *terminals) restock() {
	t.background.Go(func() {
		master, slave, err := pty.Open()
		if err != nil {
			return // OpenTerminal tries again, and reports
		}
		select {
		case t.spare <- pair{master, slave}:
		default:
			pair{master, slave}.close()
		}
	})
}

func (t *terminals) closeTerminals() {
	t.background.Wait()
	select {
	case p := <-t.spare:
		p.close()
	default:
	}
}
