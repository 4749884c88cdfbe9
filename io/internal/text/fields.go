package text

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math/bits"
)

// Blanks as a separator stands for any run of spaces and tabs.
const Blanks = ' '

// The errors of [Splitter.Split], beside those that end the reading of a file.
var (
	ErrUnfinished = errors.New("the row goes on in the next block") // The block has not moved.
	ErrStrayQuote = errors.New("text follows a closing quote; a quote inside a quoted field must be doubled")
)

// Splitter cuts rows into fields. encoding/csv takes several times as long, cannot start in the middle
// of a file, knows nothing of runs of blanks, and changes the line ends inside quotes.
type Splitter struct {
	Separator byte
	Trim      bool // Whether spaces around a field with no quotes are padding.

	Fields [][]byte // Valid until the next row.
	Padded bool     // Whether a field with no quotes has spaces around it.

	unescaped []byte
}

// Split reads the next row of b, which must not be empty. After [ErrStrayQuote] the line is skipped.
func (s *Splitter) Split(b *Block) error {
	s.Fields, s.unescaped, s.Padded = s.Fields[:0], s.unescaped[:0], false
	text, breaks := b.Text, int64(0)
	for at := 0; ; at++ {
		start := s.skipPadding(text, at)
		if s.Separator == Blanks {
			if at = start; isLineEnd(text, at) {
				b.endLine(at)
				return nil
			}
		}
		end := unquoted
		if start < len(text) && text[start] == '"' {
			var err error
			if end, err = s.readQuoted(b, start, &breaks); err != nil {
				return err
			}
		}
		if end == unquoted {
			end = fieldEnd(text, start, s.Separator)
			field := text[at:end]
			if start > at || end > at && text[end-1] == ' ' {
				if s.Padded = true; s.Trim || start == end {
					field = bytes.Trim(field, " ")
				}
			}
			s.Fields = append(s.Fields, field)
		}
		if at = end; isLineEnd(text, at) {
			b.Line += breaks
			b.endLine(at)
			return nil
		}
	}
}

// SplitLine is [Splitter.Split] for a row that is known to be one line.
func (s *Splitter) SplitLine(line []byte) error { return s.Split(&Block{Text: line, Last: true}) }

func isLineEnd(text []byte, at int) bool {
	return at == len(text) || text[at] == '\n' || text[at] == '\r'
}

func (s *Splitter) skipPadding(text []byte, at int) int {
	for at < len(text) && (text[at] == ' ' || text[at] == '\t' && s.Separator == Blanks) {
		at++
	}
	return at
}

func endsField(c, separator byte) bool {
	return c == separator || c == '\n' || c == '\r' || c == '\t' && separator == Blanks
}

// fieldEnd returns the place of the first separator or line end from at on. It tests eight bytes at
// once, since a loop over the bytes of short fields mostly waits for mispredicted branches.
func fieldEnd(text []byte, at int, separator byte) int {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	for at+8 <= len(text) {
		word := binary.LittleEndian.Uint64(text[at:])
		other := word ^ ones*uint64(separator)
		suspects := ((other-ones)&^other | (word-ones*('\r'+1))&^word) & highs
		if suspects == 0 {
			at += 8
		} else if at += bits.TrailingZeros64(suspects) / 8; endsField(text[at], separator) {
			return at
		} else {
			at++
		}
	}
	for at < len(text) && !endsField(text[at], separator) {
		at++
	}
	return at
}

// SplitPlain is a shortcut for the usual row: one from at on with len(starts)-1 fields, none of them
// empty, quoted or padded, and with no mark in front. Field i is then text[starts[i]:starts[i+1]-1].
// It returns where the next row starts, or zero for any other row.
func SplitPlain(text []byte, at int, separator byte, starts []int) (next int) {
	if at == len(text) || IsMarked(text[at:]) || text[at] == "\ufeff"[0] {
		return 0
	}
	starts[0] = at
	for i := 1; i < len(starts); i++ {
		end := fieldEnd(text, at, separator)
		if end == at || end == len(text) || text[at] == '"' || text[at] == ' ' || text[end-1] == ' ' ||
			isLineEnd(text, end) != (i == len(starts)-1) {
			return 0
		}
		at = end + 1
		starts[i] = at
	}
	if text[at-1] == '\r' && at < len(text) && text[at] == '\n' {
		at++
	}
	return at
}
