// Package networkx reads the edge lists of NetworkX's write_edgelist, in which a Python dictionary
// follows the two ends: a b {'weight': 2}.
package networkx

import (
	"bytes"
	"errors"
	"regexp"
	"slices"

	"github.com/walkbeam/walkbeam/io/internal/document"
	"github.com/walkbeam/walkbeam/io/internal/text"
	"github.com/walkbeam/walkbeam/io/table"
)

// Format reads such a list. Each key is a column.
var Format table.Format = document.Parser(parse)

const separators = " \t,;|"

var edgeLine = regexp.MustCompile(`^[^{]+[` + separators + `]\{('.*)?\}$`)

// Matches reports whether a file that starts so is such a list.
func Matches(start []byte) bool { return edgeLine.Match(text.FirstLine(start, "#%")) }

func parse(f *text.File, visit document.Visitor) error {
	var e document.Edge
	return f.Lines(func(line []byte, number int64) error {
		e = document.Edge{Line: number, Attributes: e.Attributes[:0]}
		err := readEdge(line, &e)
		if text.IsMarked(line) && (err != nil || line[len(line)-1] != '}' || line[1] == ' ' || line[1] >= '0' && line[1] <= '9') {
			return nil //nolint:nilerr // A comment, unless it is an edge from an id like "#tag".
		}
		if err != nil {
			e.Fault, e.Attributes = err.Error(), nil
		}
		return visit.Edge(&e)
	})
}

var (
	errEnds       = errors.New("not two ids and a dictionary; for ids with spaces, write the file with another delimiter")
	errDictionary = errors.New("the dictionary is not well formed")
)

func readEdge(line []byte, e *document.Edge) error {
	ends, dictionary, separator := line, []byte("{}"), byte(' ')
	for at := 1; at < len(line); at++ {
		if line[at] == '{' && bytes.ContainsAny(line[at-1:at], separators) {
			ends, separator, dictionary = bytes.TrimRight(line[:at-1], " "), line[at-1], line[at:]
			break
		}
	}
	if len(ends) > 0 && separator == ' ' && bytes.ContainsAny(ends[len(ends)-1:], ",;") { // As in "a, b, {}".
		ends, separator = ends[:len(ends)-1], ends[len(ends)-1]
	}
	src, dst, _ := bytes.Cut(ends, []byte{separator})
	if e.Src, e.Dst = src, bytes.TrimLeft(dst, " "); len(e.Dst) == 0 || slices.Contains(e.Dst, separator) {
		return errEnds
	}
	if dictionary[len(dictionary)-1] != '}' {
		return errDictionary
	}
	for rest := dictionary[1 : len(dictionary)-1]; len(bytes.TrimSpace(rest)) > 0; {
		var key, value []byte
		var err error
		if key, rest, err = cutLiteral(rest, ':'); err != nil {
			return err
		}
		if value, rest, err = cutLiteral(rest, ','); err != nil {
			return err
		}
		e.Attributes = append(e.Attributes, document.Attribute{Name: plain(key), Value: plain(value)})
	}
	return nil
}

// cutLiteral cuts at the first mark that is outside quotes and brackets, or else at the end.
func cutLiteral(rest []byte, mark byte) (literal, after []byte, err error) {
	depth, quote, at := 0, byte(0), 0
	for ; at < len(rest) && depth >= 0 && (rest[at] != mark || depth > 0 || quote != 0); at++ {
		switch c := rest[at]; {
		case quote != 0 && c == '\\' && at+1 < len(rest):
			at++
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case c == '\'' || c == '"':
			quote = c
		case c == '(' || c == '[' || c == '{':
			if depth++; depth > text.MaxDepth {
				return nil, nil, text.ErrTooDeep
			}
		case c == ')' || c == ']' || c == '}':
			depth--
		}
	}
	if literal = bytes.TrimSpace(rest[:at]); depth != 0 || quote != 0 || len(literal) == 0 {
		return nil, nil, errDictionary
	}
	return literal, rest[min(at+1, len(rest)):], nil
}

// plain takes away the quotes of a string, and the type that NumPy 2 prints, as in np.float64(0.5).
func plain(literal []byte) []byte {
	if _, inside, ok := bytes.Cut(literal, []byte("(")); ok && bytes.HasPrefix(literal, []byte("np.")) {
		literal = bytes.TrimSuffix(inside, []byte(")"))
	}
	if len(literal) >= 2 && (literal[0] == '\'' || literal[0] == '"') && literal[len(literal)-1] == literal[0] {
		return literal[1 : len(literal)-1]
	}
	return literal
}
