package parquetfile

import (
	"errors"
	"iter"

	"github.com/walkbeam/walkbeam/io/table"
)

// Cells is a whole column of a row group, at any depth of lists and maps. It suits metadata, which
// is small and nested. In the zero value every row is null.
type Cells struct {
	values table.Column // An empty or null list has one null.
	starts []int        // Of each row in values, and then their number.
}

// ReadCells reads a column of integers or strings.
func (f *File) ReadCells(part table.Part, column int) (Cells, error) {
	if kind := f.leaves[column].Kind; kind != table.Int && kind != table.String {
		return Cells{}, f.damaged(errors.New("column " + f.leaves[column].Name + " has the wrong type"))
	}
	pages, err := f.Pages(part, column)
	if err != nil {
		return Cells{}, err
	}
	defer pages.Close()
	var cells Cells
	var c cursor
	for {
		page, err := pages.Next()
		if err != nil {
			return Cells{}, err
		}
		if page == nil {
			cells.starts = append(cells.starts, cells.values.Len())
			return cells, nil
		}
		values := c.expand(page)
		for i := range page.Entries {
			if len(page.Repetition) == 0 || page.Repetition[i] == 0 {
				cells.starts = append(cells.starts, len(cells.values.Nulls))
			}
			cells.values.Nulls = append(cells.values.Nulls, values.IsNull(i))
		}
		cells.values.Append(values.Column)
	}
}

func (c Cells) has(row int) bool { return row+1 < len(c.starts) && !c.values.Nulls[c.starts[row]] }

// Present yields the rows that start with a value.
func (c Cells) Present() iter.Seq[int] {
	return func(yield func(int) bool) {
		for row := range c.starts {
			if c.has(row) && !yield(row) {
				return
			}
		}
	}
}

// Int returns a row's first integer, or zero.
func (c Cells) Int(row int) int64 {
	if !c.has(row) || len(c.values.Ints) == 0 {
		return 0
	}
	return c.values.Ints[c.starts[row]]
}

// Text returns a row's first string, or an empty one.
func (c Cells) Text(row int) string {
	if !c.has(row) {
		return ""
	}
	return c.values.Text(c.starts[row])
}

// Texts returns a row's strings, in which a null is empty.
func (c Cells) Texts(row int) (texts []string) {
	if row+1 < len(c.starts) {
		for i := c.starts[row]; i < c.starts[row+1]; i++ {
			texts = append(texts, c.values.Text(i))
		}
	}
	return texts
}
