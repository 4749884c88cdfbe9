package delimited

import (
	"bytes"
	"fmt"
	"io"

	"github.com/walkbeam/walkbeam/io/internal/text"
)

// blanks as a separator stands for any run of spaces and tabs.
const blanks = ' '

// records cuts text into records and fields. encoding/csv takes several times as long, knows
// nothing of runs of blanks, and changes the line ends inside quotes.
type records struct {
	lines     *text.Lines
	separator byte
	trim      bool // Whether spaces around a field are padding.

	line   int64    // Where the current record starts.
	raw    []byte   // Its first line, until split reads more.
	fields [][]byte // Valid until the next record.
	padded bool     // Whether an unquoted field has spaces around it.

	unquoted []byte
	ends     []int
}

func newRecords(r io.Reader, separator byte, trim bool) *records {
	return &records{lines: text.NewLines(r), separator: separator, trim: trim}
}

// next moves to the next line that is not empty.
func (r *records) next() (ok bool) {
	for {
		if r.raw, ok = r.lines.Next(); !ok || len(r.raw) > 0 {
			r.line = r.lines.Number
			return ok
		}
	}
}

// split fills fields from the current line, and from further ones if a quoted field goes on.
func (r *records) split() error {
	if bytes.IndexByte(r.raw, '"') >= 0 {
		return r.splitQuoted()
	}
	r.splitPlain()
	return nil
}

// splitPlain takes quotes as they are.
func (r *records) splitPlain() {
	fields, rest := r.fields[:0], r.raw
	if r.separator == blanks {
		for rest = r.skipPadding(rest); len(rest) > 0; rest = r.skipPadding(rest) {
			end := r.fieldEnd(rest)
			fields, rest = append(fields, rest[:end]), rest[end:]
		}
		r.fields = fields
		return
	}
	start := 0
	for i, c := range rest {
		if c == r.separator {
			fields, start = append(fields, rest[start:i]), i+1
		}
	}
	r.fields, r.padded = append(fields, rest[start:]), false
	for i, field := range r.fields {
		if len(field) > 0 && (field[0] == ' ' || field[len(field)-1] == ' ') {
			r.fields[i] = r.unpad(field)
		}
	}
}

func (r *records) unpad(field []byte) []byte {
	trimmed := bytes.Trim(field, " ")
	if r.padded = r.padded || len(trimmed) < len(field); r.trim || len(trimmed) == 0 {
		return trimmed
	}
	return field
}

func (r *records) isPadding(c byte) bool { return c == ' ' || c == '\t' && r.separator == blanks }

func (r *records) skipPadding(rest []byte) []byte {
	for len(rest) > 0 && r.isPadding(rest[0]) {
		rest = rest[1:]
	}
	return rest
}

func (r *records) isSeparator(c byte) bool {
	return c == r.separator || c == '\t' && r.separator == blanks
}

func (r *records) fieldEnd(rest []byte) (end int) {
	for end < len(rest) && !r.isSeparator(rest[end]) {
		end++
	}
	return end
}

func (r *records) splitQuoted() (err error) {
	r.unquoted, r.ends, r.padded = r.unquoted[:0], r.ends[:0], false
	for rest, more := r.raw, true; more; {
		start := r.skipPadding(rest)
		if r.separator == blanks {
			if rest = start; len(rest) == 0 {
				break
			}
		}
		if len(start) > 0 && start[0] == '"' && r.opensQuote(start) {
			if rest, err = r.readQuoted(start[1:]); err != nil {
				return err
			}
		} else {
			end := r.fieldEnd(rest)
			r.unquoted, rest = append(r.unquoted, r.unpad(rest[:end])...), rest[end:]
		}
		r.ends = append(r.ends, len(r.unquoted))
		if more = len(rest) > 0; more {
			rest = rest[1:]
		}
	}
	start := 0
	r.fields = r.fields[:0]
	for _, end := range r.ends {
		r.fields, start = append(r.fields, r.unquoted[start:end]), end
	}
	return nil
}

// opensQuote tells a quoted field from one like `"Weird Al" Yankovic`, which tab-separated files hold
// as it is. Only commas, semicolons and bars let a quoted field go on over lines.
func (r *records) opensQuote(field []byte) bool {
	end := closingQuote(field[1:])
	if end < 0 {
		return r.separator != '\t' && r.separator != blanks
	}
	_, ok := r.afterQuote(field[end+2:])
	return ok || r.separator != '\t' && r.separator != blanks
}

// closingQuote returns the position of the first quote that is not doubled, or -1.
func closingQuote(rest []byte) int {
	for at := 0; at < len(rest); at++ {
		if rest[at] == '"' {
			if at++; at == len(rest) || rest[at] != '"' {
				return at - 1
			}
		}
	}
	return -1
}

// afterQuote returns rest from its separator on, and whether nothing but padding came before that.
func (r *records) afterQuote(rest []byte) ([]byte, bool) {
	if r.separator != blanks {
		rest = r.skipPadding(rest)
	}
	return rest, len(rest) == 0 || r.isSeparator(rest[0])
}

// readQuoted adds a field to unquoted, from just after its opening quote, and returns what follows.
func (r *records) readQuoted(rest []byte) ([]byte, error) {
	for {
		end := closingQuote(rest)
		inside := rest
		if end >= 0 {
			inside = rest[:end]
		}
		for at := 0; at < len(inside); at++ {
			if r.unquoted = append(r.unquoted, inside[at]); inside[at] == '"' {
				at++
			}
		}
		var ok bool
		if end >= 0 {
			if rest, ok = r.afterQuote(rest[end+1:]); !ok {
				return nil, fmt.Errorf("line %d: text follows a closing quote; a quote inside a quoted field must be doubled", r.line)
			}
			return rest, nil
		}
		r.unquoted = append(r.unquoted, r.lines.Ending()...)
		if rest, ok = r.lines.Next(); r.lines.Err() != nil {
			return nil, r.lines.Err()
		} else if !ok || len(r.unquoted) > text.MaxLineBytes {
			return nil, fmt.Errorf("line %d: a quote is never closed", r.line)
		}
	}
}

// filled returns the number of fields up to the last one that is not empty.
func filled[T string | []byte](fields []T) int {
	n := len(fields)
	for n > 0 && len(fields[n-1]) == 0 {
		n--
	}
	return n
}
