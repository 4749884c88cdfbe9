// Package corpus reads and writes Parquet tables with a list of ids in each row: walks, click
// histories, baskets.
package corpus

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/walkbeam/walkbeam/internal/parallel"
	"github.com/walkbeam/walkbeam/io/fault"
	"github.com/walkbeam/walkbeam/io/internal/parquetfile"
	"github.com/walkbeam/walkbeam/io/source"
	"github.com/walkbeam/walkbeam/io/table"
	"github.com/walkbeam/walkbeam/model/ids"
)

const (
	walkColumn  = "walk"
	typesColumn = "types" // Beside walk, the node type of each id.
)

// Options says how to read a corpus.
type Options struct {
	Column     string   `json:"column,omitempty"`  // By default "walk", or else the only list column.
	IDType     ids.Type `json:"id_type,omitempty"` // Pins the type of ids.
	MaxBadRows int64    `json:"max_bad_rows"`      // How many rows with a null or empty id may be skipped.

	source.Selection
}

// Validate reports an option that is out of range.
func (o Options) Validate() error {
	return errors.Join(table.ValidateRules(o.IDType, o.MaxBadRows), o.Selection.Validate())
}

// Split is one row group of a corpus.
type Split struct {
	Number int // Its place in the order of reading.
	Path   string
	Part   table.Part
	Column int
	Types  *int         // The column of node types, if there is one.
	IDType ids.Type     // What the ids are read as.
	Rows   source.Query `json:",omitzero"` // Which rows count.

	// Graph is the file of the graph that was walked, if there is one.
	Graph string

	IDs, IDBytes int64 // Bounds on its distinct ids and their size, where those are known.
}

// HeldAs returns how the split's nodes are held in an [ids.Column].
func (s Split) HeldAs() ids.Type {
	if s.Types != nil {
		return ids.String
	}
	return s.IDType
}

// Plan lists the splits of the files that [source.Open] gave for the same options, in their order.
func Plan(ctx context.Context, files []source.File, options Options) ([]Split, error) {
	if err := options.Validate(); err != nil {
		return nil, fault.Usage.Wrap(err)
	}
	perFile := make([][]Split, len(files))
	err := parallel.For(ctx, len(files), func(_, i int) (err error) {
		perFile[i], err = planFile(ctx, files[i], options)
		return err
	})
	if err != nil {
		return nil, err
	}
	splits := slices.Concat(perFile...)
	if len(splits) == 0 {
		return nil, fault.NoInput.Errorf("%s: no walks were read", files[0].Origin())
	}
	anyStrings := slices.ContainsFunc(splits, func(s Split) bool { return s.IDType == ids.String })
	for i := range splits {
		if (splits[i].Types == nil) != (splits[0].Types == nil) {
			return nil, fault.BadData.Errorf("only one of %s and %s has the column %q", splits[0].Path, splits[i].Path, typesColumn)
		}
		if splits[i].Number = i; anyStrings {
			splits[i].IDType = ids.String
		}
	}
	return splits, nil
}

func planFile(ctx context.Context, file source.File, options Options) (splits []Split, err error) {
	path := file.Path
	f, err := parquetfile.Open(ctx, path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	view, err := file.View(f.Layout())
	if err != nil || len(view.Parts) == 0 {
		return nil, err
	}
	columns := listColumns(f, view)
	column, err := chooseColumn(columns, options.Column)
	if err != nil {
		return nil, fault.BadData.Errorf("%s: %w", path, err)
	}
	if view.Stored(column) == source.Constant { // The file is older than the column, so it has no walks.
		return nil, nil
	}
	var types *int
	for i, c := range columns {
		if strings.EqualFold(columns[column].Name, walkColumn) && strings.EqualFold(c.Name, typesColumn) && c.Lists == 1 && !c.Compound && view.Stored(i) != source.Constant {
			types = new(view.Stored(i))
		}
	}
	for _, part := range chosenGroups(f, view) {
		splits = append(splits, Split{Path: path, Part: part, Column: view.Stored(column), Types: types, Rows: view.Query()})
	}
	if err := columns[column].CheckIDs(path); err != nil {
		return nil, err
	}
	for i := 0; i < len(splits) && err == nil; i++ {
		if splits[i].IDType = options.IDType; options.IDType == "" {
			splits[i].IDType, err = idTypeOf(ctx, splits[i], columns[column].Kind)
		}
	}
	return splits, err
}

// idTypeOf reads a split whose numbers may be too wide for int64, to see if any in a good row is.
func idTypeOf(ctx context.Context, split Split, kind table.Kind) (ids.Type, error) {
	if kind == table.Int {
		return ids.Int64, nil
	} else if kind != table.Text {
		return ids.String, nil
	}
	const fits, wide = 0, 1
	split.IDType, split.Types = ids.String, nil
	r := Reader{MaxBadRows: math.MaxInt64, Number: func(c ids.Column, numbers []int32) error {
		for i := range numbers {
			numbers[i] = wide
			if _, ok := ids.ParseInt(c.At(i)); ok {
				numbers[i] = fits
			}
		}
		return nil
	}}
	for batch, err := range r.Walks(ctx, split) {
		if err != nil || slices.Contains(batch.Nodes, wide) {
			return ids.String, err
		}
	}
	return ids.Int64, nil
}

func chooseColumn(columns []parquetfile.Column, asked string) (int, error) {
	var lists, named []int
	var names []string
	for i, c := range columns {
		if c.Compound && strings.EqualFold(c.Name, cmp.Or(asked, walkColumn)) {
			return 0, fmt.Errorf("column %q holds maps or lists of structs, and not lists of ids", c.Name)
		}
		if c.Lists == 1 && !c.Compound {
			lists, names = append(lists, i), append(names, table.Quote([]byte(c.Name)))
			if strings.EqualFold(c.Name, cmp.Or(asked, walkColumn)) {
				named = append(named, i)
			}
		}
	}
	switch {
	case len(named) == 1:
		return named[0], nil
	case len(lists) == 0:
		return 0, fmt.Errorf("no column holds lists of ids")
	case asked != "":
		return 0, fmt.Errorf("no list column %q, which --column names; the list columns are %s", asked, strings.Join(names, ", "))
	case len(lists) > 1:
		return 0, fmt.Errorf("several columns hold lists (%s); choose one with --column", strings.Join(names, ", "))
	}
	return lists[0], nil
}
