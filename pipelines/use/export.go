package use

import (
	"context"

	"github.com/walkbeam/walkbeam/internal/progress"
	"github.com/walkbeam/walkbeam/io/export"
	"github.com/walkbeam/walkbeam/io/fault"
	"github.com/walkbeam/walkbeam/io/storage"
	"github.com/walkbeam/walkbeam/io/vectortable"
)

// Exported describes what [Table.Export] wrote.
type Exported struct {
	Format export.Format `json:"format"`
	Files  []string      `json:"files"`
	Rows   int           `json:"rows"`
	Dim    int           `json:"dim"`
}

// Export writes the table to a file of another tool's format, or of that which the file's extension names
// if format is empty. A file that exists is replaced only with overwrite.
func (e *Table) Export(ctx context.Context, file string, format export.Format, overwrite bool) (*Exported, error) {
	format, err := export.Choose(format, file)
	if err != nil {
		return nil, err
	}
	done := &Exported{format, export.Files(format, file), e.Matrix.Rows(), e.Matrix.Dim}
	for _, each := range done.Files {
		if err := e.mayWrite(ctx, each, overwrite); err != nil {
			return nil, err
		}
	}
	progress.Begin(ctx, "Writing", 0, "")
	return done, export.Write(ctx, file, format, vectortable.Table{IDs: e.IDs, Matrix: e.Matrix})
}

func (e *Table) mayWrite(ctx context.Context, file string, overwrite bool) error {
	if err := e.protect(file); err != nil {
		return err
	}
	if inside, err := storage.List(ctx, file); err == nil && len(inside) > 0 {
		return fault.Exists.Errorf("%s is a folder, and the name of a file is needed", file)
	}
	exists, err := storage.Exists(ctx, file)
	if exists && !overwrite {
		return fault.Exists.Errorf("%s exists; --overwrite replaces it", file)
	}
	return err
}
