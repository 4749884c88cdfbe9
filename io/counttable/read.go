package counttable

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/walkbeam/walkbeam/io/fault"
	"github.com/walkbeam/walkbeam/io/internal/parquetfile"
	"github.com/walkbeam/walkbeam/io/table"
	"github.com/walkbeam/walkbeam/model/anonymous"
	"github.com/walkbeam/walkbeam/model/ids"
)

var columnNames = [...]string{"id", "pattern", "probability"}

// Split is one row group of a table.
type Split struct {
	Number  int
	Path    string
	Part    table.Part
	Columns [len(columnNames)]int
}

// Is reports whether a file is Parquet with the columns of counts.
func Is(ctx context.Context, path string) bool {
	_, err := planFile(ctx, path)
	return err == nil
}

// Plan lists the splits of files, and returns the length of their first pattern.
func Plan(ctx context.Context, paths []string) (splits []Split, length int, err error) {
	for _, path := range paths {
		more, err := planFile(ctx, path)
		if err != nil {
			return nil, 0, err
		}
		splits = append(splits, more...)
	}
	if len(splits) == 0 {
		return nil, 0, fault.NoInput.Errorf("no counts were read from %q", paths[:min(1, len(paths))])
	}
	for i := range splits {
		splits[i].Number = i
	}
	r, enough := reader{Split: splits[0]}, errors.New("enough")
	if err := r.read(ctx, func(Rows) error { return enough }); !errors.Is(err, enough) {
		return nil, 0, err
	}
	return splits, r.length, nil
}

func planFile(ctx context.Context, path string) (splits []Split, err error) {
	layout, err := parquetfile.Format{}.Describe(ctx, path, table.Hints{})
	if err != nil {
		return nil, err
	}
	split := Split{Path: path}
	for i, name := range columnNames {
		split.Columns[i] = slices.IndexFunc(layout.Fields, func(f table.Field) bool { return strings.EqualFold(f.Name, name) })
		if split.Columns[i] < 0 {
			return nil, fault.BadData.Errorf("%s: no column %q, which a table of counts has", path, name)
		}
	}
	if pattern := layout.Fields[split.Columns[1]]; pattern.Kind != table.String || layout.Fields[split.Columns[2]].Kind != table.Float {
		return nil, fault.BadData.Errorf("%s: in a table of counts, pattern is a string and probability is a float", path)
	}
	for _, split.Part = range layout.Parts {
		splits = append(splits, split)
	}
	return splits, layout.Fields[split.Columns[0]].CheckIDs(path)
}

// Rows is a batch of checked rows.
type Rows struct {
	Graphs        ids.Column
	Patterns      []int64 // Their numbers.
	Probabilities []float64
}

// Read yields the rows of a split in batches, each valid until the next. All patterns must have the given length.
func Read(ctx context.Context, split Split, length int, yield func(Rows) error) error {
	return (&reader{Split: split, length: length}).read(ctx, yield)
}

type reader struct {
	Split
	length int // Zero until the first row sets it.
}

func (r *reader) read(ctx context.Context, yield func(Rows) error) error {
	var scratch ids.Column
	var patterns []int64
	known := map[string]int64{}
	return parquetfile.Format{}.Scan(ctx, r.Path, table.Hints{}, r.Part, r.Columns[:], func(b *table.Batch) (err error) {
		reject := func(row, column int, cause string) {
			err = cmp.Or(err, fault.BadData.Errorf("%s, %s, column %q: %s", r.Path, b.Place(row), columnNames[column], cause))
		}
		graphs := b.Columns[0].IDs("", &scratch, func(row int, cause string) { reject(row, 0, cause) })
		patterns = patterns[:0]
		for row := 0; row < b.Rows && err == nil; row++ {
			name := b.Columns[1].At(row)
			number, seen := known[string(name)]
			if !seen {
				length, pattern, ok := anonymous.Parse(name)
				if r.length = cmp.Or(r.length, length); !ok {
					reject(row, 1, table.Quote(name)+" is not a pattern such as 1-2-1")
				} else if length != r.length {
					reject(row, 1, fmt.Sprintf("%s has %d nodes, and other patterns have %d", table.Quote(name), length, r.length))
				}
				number, known[string(name)] = int64(pattern), int64(pattern)
			}
			if p := b.Columns[2].Floats[row]; b.Columns[2].IsNull(row) || !(p >= 0 && p <= 1) {
				reject(row, 2, "the probability must be a number from 0 to 1")
			}
			patterns = append(patterns, number)
		}
		if err != nil {
			return err
		}
		return yield(Rows{graphs, patterns, b.Columns[2].Floats})
	})
}
