// Package document presents a file that describes a graph, with nodes and with attributes on its
// edges, as a table. Any edge may bring a new attribute or direction, so such a file is read twice.
package document

import (
	"context"
	"encoding/json"

	"github.com/walkbeam/walkbeam/internal/progress"
	"github.com/walkbeam/walkbeam/io/internal/text"
	"github.com/walkbeam/walkbeam/io/table"
)

// Visitor takes what a parser finds. It keeps none of the bytes that it is given.
type Visitor interface {
	// Direction is that of edges that have none of their own.
	Direction(directed table.Presence)

	// Node declares a node. The label is empty if it has none.
	Node(line int64, id, label []byte) error

	Edge(*Edge) error
}

// Edge is an edge as it is written.
type Edge struct {
	Line       int64
	Src, Dst   []byte
	Directed   table.Presence
	Attributes []Attribute // Of two with one name, the last counts.
	Fault      string      // Why it cannot be read, if so.
}

// Attribute is a named value.
type Attribute struct{ Name, Value []byte }

// Parser reads a whole file. As a [table.Format], it has the columns src and dst, and one for each attribute.
type Parser func(*text.File, Visitor) error

// Describe implements [table.Format].
func (parse Parser) Describe(ctx context.Context, path string, _ table.Hints) (layout table.Layout, err error) {
	err = text.Read(progress.Without(ctx), path, func(f *text.File) error {
		s := newSurvey()
		if err := parse(f, s); err != nil || s.edges+len(s.labelOf) == 0 {
			return err
		}
		layout = s.layout()
		detail, err := json.Marshal(s.findings)
		layout.Parts = []table.Part{{Bytes: f.StoredBytes, Detail: string(detail)}}
		return err
	})
	return layout, err
}

// Scan implements [table.Format].
func (parse Parser) Scan(
	ctx context.Context, path string, _ table.Hints, part table.Part, columns []int, yield func(*table.Batch) error,
) error {
	r := &reader{columns: columns, rows: text.NewRows(len(columns)), yield: yield, nodes: map[string]*node{}}
	if err := json.Unmarshal([]byte(part.Detail), &r.findings); err != nil {
		return err
	}
	if r.Labeled { // Nodes may come after their edges, though they seldom do.
		err := text.Read(progress.Without(ctx), path, func(f *text.File) error { return r.readLabels(f, parse) })
		if err != nil {
			return err
		}
	}
	return text.Read(ctx, path, func(f *text.File) error {
		if err := parse(f, r); err != nil {
			return err
		}
		return r.finish()
	})
}
