package corpus

import (
	"context"
	"io"
	"iter"

	"github.com/walkbeam/walkbeam/internal/progress"
	"github.com/walkbeam/walkbeam/io/parquetfile"
	"github.com/walkbeam/walkbeam/io/storage"
	"github.com/walkbeam/walkbeam/model/ids"
	"github.com/walkbeam/walkbeam/model/walk"
)

// Write stores walks over the given nodes as one Parquet file, and returns the split that reads it.
func Write(ctx context.Context, path string, nodes ids.Column, walks iter.Seq[*walk.Batch]) (Split, error) {
	size, err := storage.Write(ctx, path, func(w io.Writer) error {
		writer := parquetfile.NewListWriter(w, walkColumn, nodes)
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
	split := Split{Path: path, IDType: nodes.Type()}
	split.Part.Bytes = size
	return split, err
}
