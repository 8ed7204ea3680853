package screen

import (
	"encoding/binary"
	"unicode/utf8"
)

const (
	maxParams     = 32
	maxParamValue = 65535
	maxString     = 16 << 20 // of an image or a clipboard
)

// sequence is a control sequence (CSI) or an escape sequence.
type sequence struct {
	prefix, intermediate, final byte

	n      int
	params [maxParams]int  // -1 where one was left out
	joined [maxParams]bool // whether a colon came before the parameter
	broken bool
	full   bool
}

func (s *sequence) arg(i, otherwise int) int {
	if i >= s.n || s.params[i] < 0 {
		return otherwise
	}
	return s.params[i]
}

// count is a parameter for which both nothing and zero mean one.
func (s *sequence) count(i int) int { return max(s.arg(i, 1), 1) }

func (s *sequence) reset() {
	s.prefix = 0
	s.intermediate = 0
	s.n = 0
	s.broken = false
	s.full = false
}

func (s *sequence) open(joined bool) {
	s.full = s.n == maxParams
	if !s.full {
		s.params[s.n] = -1
		s.joined[s.n] = joined
		s.n++
	}
}

// add takes one byte between the introducer and the final byte.
func (s *sequence) add(b byte) {
	switch {
	case b < '0':
		s.broken = s.broken || s.intermediate != 0
		s.intermediate = b
	case s.intermediate != 0:
		s.broken = true
	case b > ';':
		s.broken = s.broken || s.n > 0 || s.prefix != 0
		s.prefix = b
	default:
		if s.n == 0 {
			s.open(false)
		}
		if b > '9' {
			s.open(b == ':')
		} else if p := &s.params[s.n-1]; !s.full {
			*p = min(max(*p, 0)*10+int(b-'0'), maxParamValue)
		}
	}
}

type parserState uint8

const (
	inGround parserState = iota
	inEscape
	inCSI
	inString
)

// parser splits a UTF-8 stream into tokens, the same ones however the stream
// is cut into writes, in bounded memory. The libraries' parsers manage
// neither, and end a title at any byte 0x9c, even inside a character.
type parser struct {
	state   parserState
	seq     sequence
	kind    byte
	data    []byte
	partial []byte // the start of a character that a write cut
}

const (
	bel = 0x07
	can = 0x18
	sub = 0x1a
	esc = 0x1b
	del = 0x7f
)

func (p *parser) parse(in []byte, out *Emulator) {
	in = p.finishPartial(in, out)
	for i := 0; i < len(in); {
		b := in[i]
		switch {
		case p.state == inCSI && b >= ' ' && b < '@':
			p.seq.add(b)
			i++
		case p.state != inGround || b < ' ' || b == del:
			p.step(b, out)
			i++
		case b < del:
			start := i
			for i < len(in) && in[i]-' ' < del-' ' {
				i++
			}
			out.ascii(in[start:i])
		case !utf8.FullRune(in[i:]):
			p.partial = append(p.partial, in[i:]...)
			return
		default:
			r, size := utf8.DecodeRune(in[i:])
			if size > 1 { // bytes that are not UTF-8 draw nothing
				out.char(r)
			}
			i += size
		}
	}
}

func (p *parser) finishPartial(in []byte, out *Emulator) []byte {
	for len(p.partial) > 0 && len(in) > 0 {
		p.partial = append(p.partial, in[0])
		if utf8.FullRune(p.partial) {
			r, size := utf8.DecodeRune(p.partial)
			p.partial = p.partial[:0]
			if size == 1 {
				return in
			}
			out.char(r)
		}
		in = in[1:]
	}
	return in
}

func (p *parser) step(b byte, out *Emulator) {
	switch {
	case b == can || b == sub:
		p.state = inGround
	case b == esc:
		if p.state == inString {
			out.command(p.kind, p.data, "\x1b\\")
		}
		p.state = inEscape
		p.seq.reset()
	case p.state == inString:
		if b == bel && p.kind == ']' {
			out.command(p.kind, p.data, "\a")
			p.state = inGround
		} else if b >= ' ' {
			p.collect(b)
		}
	case b < ' ':
		out.control(b)
	case b >= del:
	case p.state == inEscape:
		p.stepEscape(b, out)
	case b < '@':
		p.seq.add(b)
	default:
		p.state = inGround
		p.seq.final = b
		if !p.seq.broken {
			out.csi(&p.seq)
		}
	}
}

func (p *parser) stepEscape(b byte, out *Emulator) {
	bare := p.seq.intermediate == 0
	switch {
	case b < '0':
		p.seq.add(b)
	case bare && b == '[':
		p.state = inCSI
	case bare && (b == ']' || b == 'P' || b == 'X' || b == '^' || b == '_'):
		p.state = inString
		p.kind = b
		p.data = p.data[:0]
	default:
		p.state = inGround
		p.seq.final = b
		if !p.seq.broken {
			out.escape(&p.seq)
		}
	}
}

// collect adds to a string. Past the limit it folds bytes into the last few, so that a digest of the string
// still depends on all of it.
func (p *parser) collect(b byte) {
	const prime = 1099511628211
	if len(p.data) < maxString {
		p.data = append(p.data, b)
		return
	}
	last := p.data[maxString-8:]
	binary.LittleEndian.PutUint64(last, (binary.LittleEndian.Uint64(last)^uint64(b))*prime)
}
