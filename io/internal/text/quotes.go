package text

import "bytes"

// unquoted, in place of the end of a field, says that its first quote is a character like any other.
const unquoted = -1

// readQuoted adds the field whose opening quote is at start, and returns where it ends.
//
// Files separated by tabs or blanks often have no quoting, and hold `"Weird Al" Yankovic` or a lone
// quote as it is. So there a field is only quoted if it is well formed and does not take in other rows.
func (s *Splitter) readQuoted(b *Block, start int, breaks *int64) (end int, err error) {
	rest := b.Text[start+1:]
	if end = s.readBackslashed(rest); end != unquoted {
		return start + 1 + end, nil
	}
	length, doubled := closingQuote(rest)
	inside, closed := rest[:length], length < len(rest)
	spans := fieldEnd(inside, 0, '\n') < length
	lenient := s.Separator == '\t' || s.Separator == Blanks
	if spans && lenient && (s.Separator == Blanks || bytes.IndexByte(inside, '\t') >= 0) {
		return unquoted, nil
	}
	if !closed && !b.Last {
		return 0, ErrUnfinished
	}
	if closed {
		end = s.afterQuote(rest, length+1)
	}
	switch {
	case end != unquoted:
	case lenient:
		return unquoted, nil
	case !closed:
		return 0, ErrorAt(b.Line+1, "a quote is never closed")
	case spans || *breaks > 0: // There is no telling where the next row starts.
		return 0, ErrorAt(b.Line+1, "a quote is not closed where its field ends")
	default:
		b.Next()
		return 0, ErrStrayQuote
	}
	if spans {
		*breaks += CountLines(inside)
	}
	if doubled {
		inside = s.unescape(inside, '"')
	}
	s.Fields = append(s.Fields, inside)
	return start + 1 + end, nil
}

// closingQuote returns the place of the first quote that is not doubled, or else the length of rest.
func closingQuote(rest []byte) (at int, doubled bool) {
	for ; ; at, doubled = at+2, true {
		next := bytes.IndexByte(rest[at:], '"')
		if next < 0 {
			return len(rest), doubled
		}
		if at += next; at+1 == len(rest) || rest[at+1] != '"' {
			return at, doubled
		}
	}
}

// readBackslashed reads a field like "say \"hi\"", as Spark and R write it, if that is well formed.
// A path like "C:\data\" is not.
func (s *Splitter) readBackslashed(rest []byte) (end int) {
	if first := bytes.IndexByte(rest, '"'); first < 1 || rest[first-1] != '\\' {
		return unquoted
	}
	for at, escapes := 0, false; !isLineEnd(rest, at); at++ {
		switch {
		case rest[at] == '\\' && !isLineEnd(rest, at+1):
			at++
			escapes = escapes || rest[at] == '"'
		case rest[at] == '"':
			if end = s.afterQuote(rest, at+1); end == unquoted || !escapes {
				return unquoted
			}
			s.Fields = append(s.Fields, s.unescape(rest[:at], '\\'))
			return end
		}
	}
	return unquoted
}

// afterQuote returns where the field ends, if nothing but padding comes between at and there.
func (s *Splitter) afterQuote(text []byte, at int) int {
	if s.Separator != Blanks {
		at = s.skipPadding(text, at)
	}
	if at == len(text) || endsField(text[at], s.Separator) {
		return at
	}
	return unquoted
}

// unescape drops each escape that stands before a quote or another escape.
func (s *Splitter) unescape(inside []byte, escape byte) []byte {
	from := len(s.unescaped)
	for at := 0; at < len(inside); at++ {
		if inside[at] == escape && at+1 < len(inside) && (inside[at+1] == '"' || inside[at+1] == escape) {
			at++
		}
		s.unescaped = append(s.unescaped, inside[at])
	}
	return s.unescaped[from:]
}
