package text

import (
	"bytes"
	"errors"
	"fmt"
	"io"
)

// MaxLineBytes is the longest line that is read.
const MaxLineBytes = 64 << 20

// Lines reads lines that end in LF, CRLF or CR.
type Lines struct {
	Number int64 // Of the line that Next returned last, from one.

	from   io.Reader
	buffer []byte
	rest   []byte // The part of buffer that has not been returned.
	hasCR  bool   // Whether buffer has any.
	ending []byte
	err    error
}

// NewLines returns a reader of r's lines.
func NewLines(r io.Reader) *Lines { return &Lines{from: r, buffer: make([]byte, 1<<16)} }

// Next returns the next line without its end. It is valid until the next call.
func (l *Lines) Next() (line []byte, ok bool) {
	for {
		if end, size := l.findEnd(); size > 0 {
			line, l.ending, l.rest = l.rest[:end], l.rest[end:end+size], l.rest[end+size:]
			l.Number++
			return line, true
		}
		if l.err != nil {
			if l.Err() != nil || len(l.rest) == 0 {
				return nil, false
			}
			line, l.ending, l.rest = l.rest, nil, nil
			l.Number++
			return line, true
		}
		l.refill()
	}
}

// Ending returns the bytes that ended the last line.
func (l *Lines) Ending() []byte { return l.ending }

// Err returns what stopped Next, if it was not the end of the text.
func (l *Lines) Err() error {
	if errors.Is(l.err, io.EOF) {
		return nil
	}
	return l.err
}

func (l *Lines) findEnd() (at, size int) {
	if !l.hasCR {
		at = bytes.IndexByte(l.rest, '\n')
		return at, min(at+1, 1)
	}
	for at, c := range l.rest {
		switch {
		case c > '\r':
		case c == '\n':
			return at, 1
		case c != '\r':
		case at+1 == len(l.rest) && l.err == nil:
			return 0, 0 // The LF may be yet to come.
		case at+1 < len(l.rest) && l.rest[at+1] == '\n':
			return at, 2
		default:
			return at, 1
		}
	}
	return 0, 0
}

func (l *Lines) refill() {
	if len(l.rest) >= MaxLineBytes {
		l.err = fmt.Errorf("line %d is longer than the limit of %d MiB", l.Number+1, MaxLineBytes>>20)
		return
	}
	if len(l.rest) == len(l.buffer) {
		l.buffer = make([]byte, 2*len(l.buffer))
	}
	filled := copy(l.buffer, l.rest)
	for filled < len(l.buffer) && l.err == nil {
		var n int
		n, l.err = l.from.Read(l.buffer[filled:])
		filled += n
	}
	l.rest = l.buffer[:filled]
	l.hasCR = bytes.IndexByte(l.rest, '\r') >= 0
}
