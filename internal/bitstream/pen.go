package bitstream

import "encoding/binary"

// pen is a position in a buffer, and the bits of the unfinished byte there. It
// is passed by value, so it stays in registers and a failed attempt is undone for free.
type pen struct {
	at, filled uint
	bits       uint64
}

func (p pen) fixed(out []byte, value uint64, width uint) pen {
	word, filled := p.bits|value<<(p.filled&7), p.filled+width
	binary.LittleEndian.PutUint64(out[p.at:], word)
	return pen{p.at + filled/8, filled & 7, word >> (filled & 56)}
}

func (p pen) vbr(out []byte, value uint64, width uint) pen {
	more := uint64(1) << ((width - 1) & 63)
	for ; value >= more; value >>= (width - 1) & 63 {
		p = p.fixed(out, value&(more-1)|more, width)
	}
	return p.fixed(out, value, width)
}

func (p pen) chunkedList(out []byte, values []uint64, width uint) pen {
	for _, value := range values {
		p = p.vbr(out, value, width)
	}
	return p
}

// fixedList also reports whether all the values fit.
func (p pen) fixedList(out []byte, values []uint64, width uint) (pen, bool) {
	var all uint64
	for _, value := range values {
		p, all = p.fixed(out, value, width), all|value
	}
	return p, all>>(width&63) == 0
}
