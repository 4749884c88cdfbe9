package vectortable

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/walkbeam/walkbeam/internal/parallel"
	"github.com/walkbeam/walkbeam/internal/progress"
	"github.com/walkbeam/walkbeam/io/fault"
	"github.com/walkbeam/walkbeam/io/parquetfile"
	"github.com/walkbeam/walkbeam/io/storage"
	"github.com/walkbeam/walkbeam/io/table"
	"github.com/walkbeam/walkbeam/model/ids"
	"github.com/walkbeam/walkbeam/model/matrix"
)

// Table is ids and the vector of each.
type Table struct {
	IDs    ids.Column
	Matrix matrix.Matrix
}

// Read loads the table in a folder such as out/embeddings.
func Read(ctx context.Context, folder string) (Table, error) {
	files, err := storage.Match(ctx, []string{folder})
	if err != nil {
		return Table{}, err
	}
	parts := make([]part, len(files))
	err = parallel.For(progress.Without(ctx), len(files), func(_, i int) error {
		return fault.BadData.Wrap(parts[i].read(progress.Without(ctx), files[i].Path))
	})
	if err != nil {
		return Table{}, err
	}
	var t Table
	for _, p := range parts {
		t.IDs.Append(p.ids)
	}
	if t.IDs.Len() == 0 {
		return Table{}, fault.NoInput.Errorf("%s: the table has no rows", folder)
	}
	dim := slices.MaxFunc(parts, func(a, b part) int { return a.dim - b.dim }).dim
	t.Matrix = matrix.New(t.IDs.Len(), dim)
	next := 0
	for i, p := range parts {
		if len(p.values) != dim*p.ids.Len() || dim == 0 {
			return Table{}, fault.BadData.Errorf("%s: %w", files[i].Path, errRagged)
		}
		for vector := range slices.Chunk(p.values, dim) {
			copy(t.Matrix.Row(next), vector)
			next++
		}
	}
	return t, nil
}

var errRagged = errors.New("the vectors are not all of one length")

// part is the content of one file.
type part struct {
	ids    ids.Column
	values []float32
	dim    int
}

func (p *part) read(ctx context.Context, path string) error {
	f, err := parquetfile.Open(ctx, path)
	if err != nil {
		return err
	}
	defer f.Close()
	columns := f.Columns()
	find := func(name string, lists int) int {
		return slices.IndexFunc(columns, func(c parquetfile.Column) bool { return c.Name == name && c.Lists == lists })
	}
	keys, embedding := []int{find("id", 0)}, find("embedding", 1)
	if keys[0] < 0 || embedding < 0 || columns[embedding].Kind != table.Float {
		return fmt.Errorf("%s: an embedding table needs the columns id and embedding, a list of floats", path)
	}
	if nodeType := find("type", 0); nodeType >= 0 && columns[nodeType].Kind == table.String {
		keys = append(keys, nodeType)
	}
	if err := columns[keys[0]].CheckIDs(path); err != nil {
		return err
	}
	for _, group := range f.Parts() {
		if err := (parquetfile.Format{}).Scan(ctx, path, table.Hints{}, group, keys, p.addIDs); err != nil {
			return err
		}
		if err := p.addVectors(f, group, embedding); errors.Is(err, errRagged) {
			return fmt.Errorf("%s: %w", path, err)
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (p *part) addIDs(b *table.Batch) error {
	if len(b.Columns) == 1 {
		p.ids.Append(b.Columns[0].Column)
		return nil
	}
	p.ids = p.ids.AsStrings()
	for i := range b.Rows {
		p.ids.AppendNode(b.Columns[1].At(i), &b.Columns[0].Column, i)
	}
	return nil
}

func (p *part) addVectors(f *parquetfile.File, group table.Part, column int) error {
	pages, err := f.Pages(group, column)
	if err != nil {
		return err
	}
	defer pages.Close()
	for {
		page, err := pages.Next()
		if page == nil || err != nil {
			if p.dim == 0 && p.ids.Len() == 1 {
				p.dim = len(p.values)
			}
			return err
		}
		if page.HasNulls {
			return errRagged
		}
		for i, level := range page.Repetition {
			if at := len(p.values); level == 0 && p.dim == 0 {
				p.dim = at
			} else if level == 0 && at%p.dim != 0 {
				return errRagged
			}
			if page.Indexes != nil {
				i = int(page.Indexes[i])
			}
			p.values = append(p.values, float32(page.Values.Floats[i]))
		}
	}
}
