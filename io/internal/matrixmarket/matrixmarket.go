// Package matrixmarket reads sparse matrices in the Matrix Market coordinate format as graphs.
package matrixmarket

import (
	"context"
	"fmt"
	"strconv"

	"github.com/walkbeam/walkbeam/internal/progress"
	"github.com/walkbeam/walkbeam/io/internal/text"
	"github.com/walkbeam/walkbeam/io/table"
	"github.com/walkbeam/walkbeam/model/ids"
)

// Format implements [table.Format]. An entry is an edge from its row to its column, which count from one.
// A symmetric matrix is an undirected graph, another square one a directed graph, and any other joins
// nodes of the types row and column.
type Format struct{}

// Describe implements [table.Format].
func (Format) Describe(ctx context.Context, path string, _ table.Hints) (layout table.Layout, err error) {
	err = text.Read(progress.Without(ctx), path, func(f *text.File) error {
		h, err := readHeader(f)
		if h == nil || err != nil {
			return err
		}
		layout = table.Layout{
			Header: table.Yes, Fields: text.Fields("src", "dst", "weight")[:h.width],
			Parts: []table.Part{{Bytes: f.StoredBytes}}, Directed: table.No,
		}
		if h.rows != h.columns {
			layout.NodeTypes = [2]string{"row", "column"}
		} else if !h.symmetric {
			layout.Directed = table.Yes
		}
		return nil
	})
	return layout, err
}

// Scan implements [table.Format].
func (Format) Scan(ctx context.Context, path string, _ table.Hints, _ table.Part, columns []int, yield func(*table.Batch) error) error {
	return text.Read(ctx, path, func(f *text.File) error {
		h, err := readHeader(f)
		if h == nil || err != nil {
			return err
		}
		var entries int64
		newParser := func() text.Parser { return (&parser{h, text.Splitter{Separator: text.Blanks}, columns}).parse }
		err = f.Scan(len(columns), newParser, func(b *table.Batch) error {
			entries += int64(b.Rows)
			return yield(b)
		})
		if err != nil {
			return err
		}
		if entries != h.entries {
			return fmt.Errorf("it has %d entries, but its header says %d", entries, h.entries)
		}
		return h.yieldNodes(text.NewRows(len(columns)), yield)
	})
}

// yieldNodes declares every row and column, since some may be empty.
func (h *header) yieldNodes(rows *text.Rows, yield func(*table.Batch) error) error {
	for side, count := range [2]int64{h.rows, h.columns} {
		for node := range count {
			rows.Nodes[side].Ints = append(rows.Nodes[side].Ints, node+1)
			if err := rows.FlushIfFull(yield); err != nil {
				return err
			}
		}
	}
	return rows.Flush(yield)
}

type parser struct {
	*header
	text.Splitter
	wanted []int
}

func (p *parser) parse(b *text.Block, rows *text.Rows) error {
	for len(b.Text) > 0 {
		if err := p.Split(b); err != nil {
			return err
		}
		if len(p.Fields) == 0 || text.IsMarked(p.Fields[0]) {
			continue
		}
		if cause := p.checkEntry(); cause != "" {
			rows.Reject(b.Line, cause)
			continue
		}
		for i, column := range p.wanted {
			text.Put(&rows.Columns[i], p.Fields[column])
		}
		if p.symmetric {
			rows.MarkMutual()
		}
		rows.End(b.Line)
	}
	return nil
}

// checkEntry returns what is wrong with the current entry, and spells its indexes the plain way.
func (p *parser) checkEntry() string {
	if len(p.Fields) != p.width {
		return fmt.Sprintf("%d fields where %d are expected", len(p.Fields), p.width)
	}
	for i, limit := range [2]int64{p.rows, p.columns} {
		index, ok := ids.ParseInt(p.Fields[i])
		if !ok {
			index, _ = strconv.ParseInt(string(p.Fields[i]), 10, 64)
		}
		if index < 1 || index > limit {
			return fmt.Sprintf("%s is not an index from 1 to %d", table.Quote(p.Fields[i]), limit)
		} else if !ok {
			p.Fields[i] = strconv.AppendInt(nil, index, 10)
		}
	}
	return ""
}
