package vectortable

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/walkbeam/walkbeam/internal/parallel"
	"github.com/walkbeam/walkbeam/internal/progress"
	"github.com/walkbeam/walkbeam/io/fault"
	"github.com/walkbeam/walkbeam/io/internal/parquetfile"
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

// maxValues bounds a table at 1 TiB of vectors, and so what a damaged footer can ask for.
const maxValues = 1 << 38

// Read loads the table in a file, or in a folder such as out/embeddings, in file and row order. Its
// vectors are all of one length, and finite.
//
// The ids are read first. They say where each row group's vectors belong, so these are held only once.
func Read(ctx context.Context, path string) (Table, error) {
	ctx = progress.Without(ctx)
	files, err := storage.Match(ctx, []string{path})
	if err != nil {
		return Table{}, err
	}
	perFile := make([][]group, len(files))
	err = parallel.For(ctx, len(files), func(_, i int) (err error) {
		perFile[i], err = readIDs(ctx, files[i].Path)
		return err
	})
	if err != nil {
		return Table{}, err
	}
	groups := slices.Concat(perFile...)
	if len(groups) == 0 {
		return Table{}, fault.NoInput.Errorf("%s: the table has no rows", path)
	}

	var t Table
	dim := groups[0].values / int64(groups[0].ids.Len())
	for i := range groups {
		g := &groups[i]
		switch {
		case dim < 1 || dim > maxValues/int64(t.IDs.Len()+g.ids.Len()) || g.values != dim*int64(g.ids.Len()):
			return Table{}, g.ragged()
		case g.ids.HasNodeTypes() != groups[0].ids.HasNodeTypes():
			return Table{}, fault.BadData.Errorf("only one of %s and %s has the column type", groups[0].path, g.path)
		}
		g.first = t.IDs.Len()
		t.IDs.Append(g.ids)
	}
	t.Matrix = matrix.New(t.IDs.Len(), int(dim))
	err = parallel.For(ctx, len(groups), func(_, i int) error {
		g := &groups[i]
		return g.readVectors(ctx, t.Matrix.Slice(g.first, g.first+g.ids.Len()))
	})
	if err != nil {
		return Table{}, err
	}
	return t, nil
}

// group is a row group.
type group struct {
	path   string
	part   table.Part
	column int // Of the vectors.
	values int64
	ids    ids.Column
	first  int // Its first row in the table.
}

func (g *group) ragged() error {
	return fault.BadData.Errorf("%s: the vectors are not all of one length, or some are null", g.path)
}

func readIDs(ctx context.Context, path string) (groups []group, err error) {
	f, err := parquetfile.Open(ctx, path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	columns := f.Columns()
	find := func(name string, lists int) int {
		return slices.IndexFunc(columns, func(c parquetfile.Column) bool { return strings.EqualFold(c.Name, name) && c.Lists == lists })
	}
	keys, embedding := []int{find("id", 0)}, find("embedding", 1)
	if keys[0] < 0 || embedding < 0 || columns[embedding].Kind != table.Float {
		return nil, fault.BadData.Errorf("%s: an embedding table needs the columns id and embedding, a list of floats", path)
	}
	if nodeType := find("type", 0); nodeType >= 0 && columns[nodeType].Kind == table.String {
		keys = append(keys, nodeType)
	}
	if err := columns[keys[0]].CheckIDs(path); err != nil {
		return nil, err
	}
	for _, part := range f.Parts() {
		g := group{path: path, part: part, column: embedding}
		if g.values, err = f.Entries(part, embedding); err != nil {
			return nil, err
		}
		if err := (parquetfile.Format{}).Scan(ctx, path, table.Hints{}, part, keys, g.addIDs); err != nil {
			return nil, err
		}
		groups = append(groups, g)
	}
	return groups, nil
}

func (g *group) addIDs(b *table.Batch) (err error) {
	var scratch ids.Column
	plain := b.Columns[0].IDs("", &scratch, func(row int, cause string) {
		if err == nil {
			err = fault.BadData.Errorf("%s, %s: %s", g.path, b.Place(row), cause)
		}
	})
	if len(b.Columns) == 1 {
		g.ids.Append(plain)
		return err
	}
	g.ids = g.ids.AsStrings()
	for i := range b.Rows {
		g.ids.AppendNode(b.Columns[1].At(i), &plain, i)
	}
	return err
}

func (g *group) readVectors(ctx context.Context, into matrix.Matrix) (err error) {
	f, err := parquetfile.Open(ctx, g.path)
	if err != nil {
		return err
	}
	defer f.Close()
	pages, err := f.Pages(g.part, g.column)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, pages.Close()) }()
	for row, at := 0, 0; ; {
		page, err := pages.Next()
		if page == nil || err != nil {
			return err
		}
		for from := 0; from < page.Entries; { // A stretch of one vector at a time, since it may span pages.
			to := min(page.Entries, from+into.Dim-at)
			starts := page.Repetition[from] == 0
			if page.HasNulls || row == into.Rows() || starts != (at == 0) || bytes.IndexByte(page.Repetition[from+1:to], 0) >= 0 {
				return g.ragged()
			}
			if !narrow(into.Row(row)[at:], page, from, to) {
				return fault.BadData.Errorf("%s: the vector of %s has a value that is not a finite float32",
					g.path, table.Quote([]byte(g.ids.Text(row))))
			}
			if at, from = at+to-from, to; at == into.Dim {
				row, at = row+1, 0
			}
		}
	}
}

// narrow copies some of a page's values, and reports whether they are finite.
func narrow(into []float32, page *parquetfile.Page, from, to int) bool {
	into = into[:to-from]
	if page.Indexes == nil {
		for i, value := range page.Values.Floats[from:to] {
			into[i] = float32(value)
		}
	} else {
		for i, index := range page.Indexes[from:to] {
			into[i] = float32(page.Values.Floats[index])
		}
	}
	return matrix.Finite(into)
}
