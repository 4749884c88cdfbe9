// Package adjlist reads adjacency lists, as DeepWalk and NetworkX write them: each line has a node
// and then its neighbors.
package adjlist

import (
	"bytes"
	"context"
	"errors"
	"regexp"
	"slices"

	"github.com/walkbeam/walkbeam/internal/progress"
	"github.com/walkbeam/walkbeam/io/internal/text"
	"github.com/walkbeam/walkbeam/io/table"
)

// Format implements [table.Format]. Each neighbor is a row, and a node alone on its line has no edge there.
type Format struct{}

const sampleLines = 500

var networkxHeader = regexp.MustCompile(`^#[^\r\n]*[\r\n]+# GMT `)

// Matches reports whether a file that starts so can only be an adjacency list: NetworkX wrote it, or its
// lines of integers have three lengths or more, and no two start alike.
func Matches(start []byte) bool {
	if networkxHeader.Match(start) {
		return true
	}
	lengths, nodes := map[int]bool{}, map[string]bool{}
	for b := (text.Block{Text: start}); len(b.Text) > 0 && b.Line < sampleLines; {
		line := b.Next()
		if fields := bytes.Fields(line); len(fields) > 0 && !text.IsMarked(line) {
			if len(bytes.Trim(line, "0123456789 \t")) > 0 || nodes[string(fields[0])] && len(b.Text) > 0 {
				return false
			}
			lengths[len(fields)], nodes[string(fields[0])] = true, true
		}
	}
	return len(lengths) >= 3
}

// Describe implements [table.Format].
func (Format) Describe(ctx context.Context, path string, _ table.Hints) (layout table.Layout, err error) {
	err = text.Read(progress.Without(ctx), path, func(f *text.File) error {
		sample, err := f.Sample(1)
		if text.FirstLine(sample.Text, "#%") != nil {
			layout = table.Layout{Header: table.Yes, Fields: text.Fields("src", "dst"), Parts: []table.Part{{Bytes: f.StoredBytes}}}
		}
		return err
	})
	return layout, err
}

// Scan implements [table.Format].
func (Format) Scan(
	ctx context.Context, path string, hints table.Hints, _ table.Part, columns []int, yield func(*table.Batch) error,
) error {
	return text.Read(ctx, path, func(f *text.File) error {
		sample, err := f.Sample(sampleLines)
		if err != nil {
			return err
		}
		rest := sample
		for header := hints.Header == table.Yes; header && len(rest.Text) > 0; {
			header = text.FirstLine(rest.Next(), "#%") == nil
		}
		f.Skip(sample, rest)
		separator, numbers := sniff(rest)
		return f.Scan(len(columns), func() text.Parser {
			return (&parser{text.Splitter{Separator: separator, Trim: true}, numbers, columns}).parse
		}, yield)
	})
}

// punctuation stands between numbers in lines like "1: 2, 3" and "1\t[2,3]".
const punctuation = ",;:|[]"

// sniff returns the separator that most lines have, and whether all ids are numbers.
func sniff(sample text.Block) (separator byte, numbers bool) {
	const separators = "\t;, "
	var lines [len(separators)]int
	for numbers = true; len(sample.Text) > 0; {
		if line := text.FirstLine(sample.Next(), "#%"); line != nil {
			numbers = numbers && isNumbers(line)
			for i := range lines {
				if slices.Contains(line, separators[i]) {
					lines[i]++
				}
			}
		}
	}
	if most := slices.Max(lines[:]); most > 0 && !numbers {
		return separators[slices.Index(lines[:], most)], false
	}
	return text.Blanks, numbers
}

func isNumbers(line []byte) bool { return len(bytes.Trim(line, "0123456789- \t"+punctuation)) == 0 }

type parser struct {
	text.Splitter
	numbers bool
	columns []int
}

func (p *parser) parse(b *text.Block, rows *text.Rows) error {
	for len(b.Text) > 0 {
		line := bytes.TrimLeft(b.Next(), " ")
		if len(line) == 0 || text.IsMarked(line) {
			continue
		}
		node, neighbors, err := p.split(line)
		if err != nil {
			rows.Reject(b.Line, err.Error())
			continue
		}
		if len(neighbors) == 0 && len(node) > 0 {
			text.Put(&rows.Nodes[0], node)
		}
		for _, neighbor := range neighbors {
			for i, column := range p.columns {
				text.Put(&rows.Columns[i], [2][]byte{node, neighbor}[column])
			}
			rows.End(b.Line)
		}
	}
	return nil
}

func (p *parser) split(line []byte) (node []byte, neighbors [][]byte, err error) {
	if p.numbers && bytes.ContainsAny(line, punctuation) && isNumbers(line) {
		line = bytes.Map(func(c rune) rune {
			if bytes.ContainsRune([]byte(punctuation), c) {
				return ' '
			}
			return c
		}, line)
	}
	if p.SplitLine(line) != nil {
		return nil, nil, errors.New("a quote is not closed where its field ends")
	}
	if len(p.Fields) == 0 {
		return nil, nil, nil
	}
	node, neighbors = p.Fields[0], p.Fields[1:]
	if before, after, ok := bytes.Cut(node, []byte(": ")); ok && p.Separator == ',' { // As in "a: b, c".
		node, neighbors, p.Fields[0] = before, p.Fields, bytes.TrimLeft(after, " ")
	} else if line[0] != '"' {
		node = bytes.TrimSuffix(node, []byte(":"))
	}
	if remark := slices.IndexFunc(neighbors, func(id []byte) bool { return string(id) == "#" }); remark >= 0 {
		neighbors = neighbors[:remark]
	}
	neighbors = slices.DeleteFunc(neighbors, func(id []byte) bool { return len(id) == 0 })
	if len(neighbors) > 0 && (string(neighbors[0]) == "{}" || bytes.HasPrefix(neighbors[0], []byte("{'"))) {
		return nil, nil, errors.New("NetworkX's multiline adjacency lists are not read; use write_edgelist")
	}
	return node, neighbors, nil
}
