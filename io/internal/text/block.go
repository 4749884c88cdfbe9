package text

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
)

// The limits of all text formats.
const (
	MaxLineBytes = 64 << 20 // Of a line, of a row that spans lines, and of one value in XML or GML.
	MaxDepth     = 100      // Of brackets or elements inside each other.

	// MaxBareNodes is how many nodes a mere count can declare beyond those that the file could mention.
	// Without it, one wrong digit would ask for all memory.
	MaxBareNodes = 1 << 24
)

// Blocks start small, as most files are, and grow to what stays in a core's cache with its rows.
const (
	firstBlockBytes = 64 << 10
	blockBytes      = 256 << 10
)

// The errors for input beyond the limits.
var (
	ErrTooLong = fmt.Errorf("longer than the limit of %d MiB", MaxLineBytes>>20)
	ErrTooDeep = fmt.Errorf("nested deeper than the limit of %d levels", MaxDepth)
)

var errBinary = errors.New("a zero byte: the file is corrupt, or is not text in UTF-8 or with a byte-order mark")

// Block is whole lines, which end in LF, CRLF or CR.
type Block struct {
	Text []byte // What has not been read.
	Line int64  // The number of the last line that has.
	Last bool   // Whether the file ends here.
}

// Next returns the next line without its end. Text must not be empty.
func (b *Block) Next() []byte {
	line := b.Text[:fieldEnd(b.Text, 0, '\n')]
	b.endLine(len(line))
	return line
}

// endLine moves past the line that ends at the given place.
func (b *Block) endLine(at int) {
	if at < len(b.Text) {
		if at++; b.Text[at-1] == '\r' && at < len(b.Text) && b.Text[at] == '\n' {
			at++
		}
	}
	b.Text, b.Line = b.Text[at:], b.Line+1
}

// CountLines returns the number of line ends in text.
func CountLines(text []byte) int64 {
	return int64(bytes.Count(text, []byte("\n")) + bytes.Count(text, []byte("\r")) - bytes.Count(text, []byte("\r\n")))
}

// nextBlock reads a block into the memory of buffer. Lines that precede a failure come first, so
// that an error lies in the line after the blocks so far.
func (f *File) nextBlock(buffer []byte) (Block, error) {
	size := f.blockSize
	f.blockSize = min(2*size, blockBytes)
	text := buffer[:0]
	text = append(text, f.held...)
	for checked := 0; ; size = min(2*len(text), MaxLineBytes+2) {
		text = slices.Grow(text, max(size-len(text), 0))
		for len(text) < size && f.err == nil {
			var n int
			n, f.err = f.plain.Read(text[len(text):size])
			text = text[:len(text)+n]
		}
		if at := bytes.IndexByte(text[checked:], 0); at >= 0 {
			text, f.err = text[:checked+at], errBinary
		}
		checked = len(text)
		if errors.Is(f.err, io.EOF) {
			f.held = nil
			return Block{Text: text, Last: true}, nil
		}
		whole := text
		if f.err == nil {
			whole = bytes.TrimSuffix(text, []byte("\r")) // Its LF may be yet to come.
		}
		switch end := bytes.LastIndexAny(whole, "\r\n") + 1; {
		case end > 0:
			f.held = append(f.held[:0], text[end:]...)
			return Block{Text: text[:end]}, nil
		case errors.Is(f.err, errBinary):
			return Block{}, ErrorAt(1, "%w", f.err)
		case f.err != nil:
			return Block{}, f.err
		case len(text) > MaxLineBytes+1:
			return Block{}, ErrorAt(1, "%w", ErrTooLong)
		}
	}
}

// shifted turns the line of an error from one within a block into one within the file.
func shifted(err error, linesBefore int64) error {
	if within, ok := errors.AsType[*lineError](err); ok {
		return &lineError{linesBefore + within.line, within.cause}
	}
	return err
}

// Sample returns the start of the file and leaves it unread. It holds the given number of lines that
// are neither blank nor marked with # or %, if the file has them and they are not very long.
func (f *File) Sample(lines int) (sample Block, err error) {
	const enoughBytes, leastLines = 1 << 20, 2
	var before int64
	for rows := 0; !sample.Last && rows < lines && (len(sample.Text) < enoughBytes || rows < leastLines); {
		if len(sample.Text) > MaxLineBytes {
			break
		}
		block, err := f.nextBlock(nil)
		if err != nil {
			return Block{}, shifted(err, before)
		}
		sample.Text, sample.Last = append(sample.Text, block.Text...), block.Last
		for len(block.Text) > 0 {
			if line := block.Next(); len(line) > 0 && !IsMarked(line) {
				rows++
			}
		}
		if before += block.Line; rows == 0 && len(sample.Text) > MaxLineBytes {
			return Block{}, fmt.Errorf("no rows in the first %d MiB", MaxLineBytes>>20)
		}
	}
	f.held = slices.Concat(sample.Text, f.held)
	return sample, nil
}

// IsMarked reports whether text starts with # or %, as a comment does.
func IsMarked(text []byte) bool { return len(text) > 0 && (text[0] == '#' || text[0] == '%') }

// Lines calls do for each line that is not blank, in order, without the blanks around it.
func (f *File) Lines(do func(line []byte, number int64) error) (err error) {
	var buffer []byte
	for block := (Block{}); !block.Last; {
		before := block.Line
		if block, err = f.nextBlock(buffer); err != nil {
			return shifted(err, before)
		}
		for buffer, block.Line = block.Text, before; len(block.Text) > 0; {
			if line := bytes.Trim(block.Next(), " \t"); len(line) > 0 {
				if err := do(line, block.Line); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// FirstLine returns the first line of start that is not blank and does not begin with one of marks.
func FirstLine(start []byte, marks string) []byte {
	for block := (Block{Text: start}); len(block.Text) > 0; {
		if line := bytes.TrimSpace(block.Next()); len(line) > 0 && !bytes.ContainsAny(line[:1], marks) {
			return line
		}
	}
	return nil
}
