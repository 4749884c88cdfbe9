// Package ntriples reads RDF in the N-Triples and N-Quads formats.
package ntriples

import (
	"bytes"
	"context"
	"errors"
	"regexp"
	"strconv"
	"unicode/utf8"

	"github.com/walkbeam/walkbeam/internal/progress"
	"github.com/walkbeam/walkbeam/io/internal/text"
	"github.com/walkbeam/walkbeam/io/table"
)

// Format implements [table.Format], with the columns head, relation and tail. An IRI is read without
// its angle brackets. A blank node keeps its "_:" and a literal its quotes, language and type, so that
// neither can be taken for an IRI. The graph of a quad is ignored.
type Format struct{}

var (
	statement = regexp.MustCompile(`^(<[^<>\s]*>|_:\S+)\s*<[^<>\s]*>\s*[<_"].*\.\s*(#.*)?$`)
	turtle    = regexp.MustCompile(`(?i)^@?(prefix\s+\S*:|base)\s*<`)
)

// Matches reports whether a file that starts so is N-Triples, or Turtle, which is refused by name.
func Matches(start []byte) bool {
	line := text.FirstLine(start, "#")
	return statement.Match(line) || turtle.Match(line)
}

// Describe implements [table.Format].
func (Format) Describe(ctx context.Context, path string, _ table.Hints) (layout table.Layout, err error) {
	err = text.Read(progress.Without(ctx), path, func(f *text.File) error {
		sample, err := f.Sample(1)
		first := text.FirstLine(sample.Text, "#")
		if first == nil {
			return err
		} else if turtle.Match(first) {
			return errors.New("the file is Turtle, which is not read; convert it to N-Triples")
		}
		layout = table.Layout{Header: table.Yes, Parts: []table.Part{{Bytes: f.StoredBytes}}}
		for _, name := range []string{"head", "relation", "tail"} {
			layout.Fields = append(layout.Fields, table.Field{Name: name, Kind: table.String, Type: "RDF term"})
		}
		return nil
	})
	return layout, err
}

// Scan implements [table.Format].
func (Format) Scan(ctx context.Context, path string, _ table.Hints, _ table.Part, columns []int, yield func(*table.Batch) error) error {
	parse := func(b *text.Block, rows *text.Rows) error {
		for len(b.Text) > 0 {
			line := skipBlanks(b.Next())
			if len(line) == 0 || line[0] == '#' {
				continue
			}
			terms, err := parseStatement(line)
			if err != nil {
				rows.Reject(b.Line, err.Error())
				continue
			}
			for i, column := range columns {
				text.PutString(&rows.Columns[i], terms[column])
			}
			rows.End(b.Line)
		}
		return nil
	}
	return text.Read(ctx, path, func(f *text.File) error {
		return f.Scan(len(columns), func() text.Parser { return parse }, yield)
	})
}

func skipBlanks(rest []byte) []byte {
	for len(rest) > 0 && (rest[0] == ' ' || rest[0] == '\t') {
		rest = rest[1:]
	}
	return rest
}

var places = [4]struct{ starts, problem string }{
	{"<_", "the subject is not an <IRI> or a blank node"},
	{"<", "the predicate is not an <IRI>"},
	{`<_"`, "the object is not an <IRI>, a blank node or a literal"},
	{"<_", "the statement does not end with a period"},
}

func parseStatement(rest []byte) (terms [4][]byte, err error) {
	const graph = 3
	for i, place := range places {
		if i == graph && bytes.HasPrefix(rest, []byte(".")) {
			break
		}
		length := 0
		if len(rest) > 0 && bytes.ContainsAny(rest[:1], place.starts) {
			length = termLength(rest)
		}
		if length == 0 {
			return terms, errors.New(place.problem)
		}
		if terms[i], rest = rest[:length], skipBlanks(rest[length:]); terms[i][0] == '<' {
			terms[i] = terms[i][1 : length-1]
		}
		terms[i] = unescape(terms[i])
	}
	rest, ended := bytes.CutPrefix(rest, []byte("."))
	if rest = skipBlanks(rest); !ended || len(rest) > 0 && rest[0] != '#' {
		return terms, errors.New(places[graph].problem)
	}
	return terms, nil
}

// termLength returns zero if rest does not start with a whole term.
func termLength(rest []byte) int {
	switch rest[0] {
	case '<':
		if end := bytes.IndexByte(rest, '>'); end > 0 && bytes.IndexByte(rest[1:end], '<') < 0 {
			return end + 1
		}
	case '_':
		if bytes.HasPrefix(rest, []byte("_:")) {
			return wordLength(rest)
		}
	case '"':
		for at := 1; at < len(rest); at++ {
			switch rest[at] {
			case '\\':
				at++
			case '"':
				return at + 1 + suffixLength(rest[at+1:])
			}
		}
	}
	return 0
}

// suffixLength measures the language or the type of a literal.
func suffixLength(rest []byte) int {
	switch {
	case bytes.HasPrefix(rest, []byte("^^<")):
		return len("^^") + termLength(rest[2:])
	case bytes.HasPrefix(rest, []byte("@")):
		return wordLength(rest)
	}
	return 0
}

// wordLength leaves out a final period, which ends the statement.
func wordLength(rest []byte) int {
	if end := bytes.IndexAny(rest, " \t<#"); end >= 0 {
		rest = rest[:end]
	}
	return len(bytes.TrimRight(rest, "."))
}

// unescape spells out \u00E9 and \U0001F600, so that both ways to write a character give one id.
func unescape(term []byte) []byte {
	if bytes.IndexByte(term, '\\') < 0 {
		return term
	}
	var plain []byte
	for len(term) > 0 {
		length := 1
		if term[0] == '\\' && len(term) > 1 {
			if length = 2; term[1] == 'u' || term[1] == 'U' {
				escape := string(term[:min(len(term), len(`\U0001F600`))])
				if c, _, after, err := strconv.UnquoteChar(escape, 0); err == nil {
					plain, term = utf8.AppendRune(plain, c), term[len(escape)-len(after):]
					continue
				}
			}
		}
		plain, term = append(plain, term[:length]...), term[length:]
	}
	return plain
}
