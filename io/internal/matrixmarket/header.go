package matrixmarket

import (
	"bytes"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/walkbeam/walkbeam/io/internal/text"
	"github.com/walkbeam/walkbeam/model/ids"
)

var banner = regexp.MustCompile(`(?i)^\s*%+[ \t]*MatrixMarket[\t\pZ]`)

// Matches reports whether a file that starts so is in the Matrix Market format.
func Matches(start []byte) bool { return banner.Match(start) }

// header is what a file says before its entries.
type header struct {
	width     int // Fields in an entry: two, or three with a value.
	symmetric bool
	size
}

type size struct{ rows, columns, entries int64 }

// readHeader moves to the first entry. It returns nil for an empty file.
func readHeader(f *text.File) (h *header, err error) {
	sample, err := f.Sample(2)
	if err != nil {
		return nil, err
	}
	var commented *size
	for rest := sample; len(rest.Text) > 0; {
		before := rest
		line := bytes.TrimSpace(rest.Next())
		switch {
		case len(line) == 0:
		case h == nil:
			if h, err = parseBanner(line, rest.Line); err != nil {
				return nil, err
			}
		case text.IsMarked(line):
			commented = parseSize(line[1:])
		default:
			// Some collections comment the size out, so that the file is an edge list too.
			found := parseSize(line)
			if commented != nil && (found == nil || h.width == 3 && *found != *commented && found.isEntryOf(*commented)) {
				found, rest = commented, before
			}
			if found == nil {
				return nil, text.ErrorAt(rest.Line, "the numbers of rows, columns and entries must come first")
			}
			h.size = *found
			f.Skip(sample, rest)
			return h, h.check(rest.Line)
		}
	}
	return nil, nil
}

func parseBanner(line []byte, number int64) (*header, error) {
	if !Matches(line) {
		return nil, text.ErrorAt(number, "no %%%%MatrixMarket banner; --format text reads a plain edge list")
	}
	words := strings.Fields(strings.ToLower(string(line[len(banner.Find(line)):])))
	allowed := [][]string{{"matrix"}, {"coordinate"}, {"pattern", "real", "double", "integer", "unsigned-integer"}, {"general", "symmetric"}}
	for i, choices := range allowed {
		if i == len(words) {
			return nil, text.ErrorAt(number, "the banner must go on with %s", strings.Join(choices, " or "))
		} else if !slices.Contains(choices, words[i]) {
			return nil, text.ErrorAt(number, "%.40q is not supported, only %s", words[i], strings.Join(choices, ", "))
		}
	}
	h := &header{width: 3, symmetric: words[3] == "symmetric"}
	if words[2] == "pattern" {
		h.width = 2
	}
	return h, nil
}

// parseSize returns nil unless the line is three counts.
func parseSize(line []byte) *size {
	var counts []int64
	for field := range bytes.FieldsSeq(line) {
		count, err := strconv.ParseInt(string(field), 10, 64)
		if counts = append(counts, count); err != nil || count < 0 || len(counts) > 3 {
			return nil
		}
	}
	if len(counts) < 3 {
		return nil
	}
	return &size{counts[0], counts[1], counts[2]}
}

func (s size) isEntryOf(matrix size) bool {
	return s.rows <= matrix.rows && s.columns <= matrix.columns
}

func (h *header) check(line int64) error {
	switch most := max(h.rows, h.columns); {
	case most > ids.MaxNodes:
		return text.ErrorAt(line, "%w", ids.ErrTooMany)
	case (most-text.MaxBareNodes)/2 > h.entries:
		return text.ErrorAt(line, "more than the limit of %d rows or columns can have no entry", text.MaxBareNodes)
	case h.symmetric && h.rows != h.columns:
		return text.ErrorAt(line, "a symmetric matrix must be square")
	}
	return nil
}
