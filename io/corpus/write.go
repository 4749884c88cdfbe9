package corpus

import (
	"context"
	"io"
	"iter"

	"github.com/walkbeam/walkbeam/internal/progress"
	"github.com/walkbeam/walkbeam/io/internal/parquetfile"
	"github.com/walkbeam/walkbeam/io/storage"
	"github.com/walkbeam/walkbeam/model/ids"
	"github.com/walkbeam/walkbeam/model/walk"
)

// Writer stores walks over one list of nodes. It is safe for concurrent use.
type Writer struct{ columns []parquetfile.ListColumn }

// NewWriter prepares for walks whose nodes are positions in nodes.
func NewWriter(nodes ids.Column) (*Writer, error) {
	nodeTypes, plain := nodes.Split()
	columns := []parquetfile.ListColumn{{Name: walkColumn, Values: plain}}
	if !nodes.HasNodeTypes() {
		return &Writer{columns}, nil
	}
	names, via := ids.NewIndex(ids.String), make([]int32, nodes.Len())
	err := names.Add(nodeTypes, via)
	return &Writer{append(columns, parquetfile.ListColumn{Name: typesColumn, Values: names.IDs(), Via: via})}, err
}

// Write stores walks as one Parquet file, and returns the split that reads it.
func (w *Writer) Write(ctx context.Context, path string, walks iter.Seq[*walk.Batch]) (split Split, err error) {
	split = Split{Path: path, IDType: w.columns[0].Values.Type()}
	if len(w.columns) > 1 {
		split.Types = new(1)
	}
	split.Part.Bytes, err = storage.Write(ctx, path, func(out io.Writer) error {
		writer := parquetfile.NewListWriter(out, w.columns...)
		for batch := range walks {
			if err := context.Cause(ctx); err != nil {
				return err
			}
			if err := writer.Write(batch.Nodes, batch.Ends); err != nil {
				return err
			}
			progress.Add(ctx, batch.Len())
		}
		return writer.Close()
	})
	return split, err
}
