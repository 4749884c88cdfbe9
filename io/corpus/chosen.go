package corpus

import (
	"context"
	"slices"

	"github.com/walkbeam/walkbeam/internal/progress"
	"github.com/walkbeam/walkbeam/io/internal/lake"
	"github.com/walkbeam/walkbeam/io/internal/parquetfile"
	"github.com/walkbeam/walkbeam/io/source"
	"github.com/walkbeam/walkbeam/io/table"
)

// listColumns returns the view's columns by the names that a user knows. Only its lists are filled in.
func listColumns(f *parquetfile.File, view *source.View) []parquetfile.Column {
	stored, columns := f.Columns(), make([]parquetfile.Column, len(view.Fields))
	for i, field := range view.Fields {
		if at := view.Stored(i); at != source.Constant {
			columns[i] = stored[at]
		} else if field.Type == table.ListType {
			columns[i].Lists = 1
		}
		columns[i].Name = field.Name
	}
	return columns
}

// chosenGroups returns the row groups that the view's conditions leave.
func chosenGroups(f *parquetfile.File, view *source.View) []table.Part {
	return slices.DeleteFunc(f.Parts(), func(group table.Part) bool {
		return !slices.ContainsFunc(view.Parts, func(p table.Part) bool { return p.Index <= group.Index && group.Index <= p.Index+p.More })
	})
}

// chosenRows is the rows of a split that are live and pass the conditions, by their numbers from one.
type chosenRows struct {
	rows   lake.Rows // Nil for all.
	faults map[int64]string
}

func chooseRows(ctx context.Context, split Split) (chosenRows, error) {
	if !split.Rows.DropsRows() {
		return chosenRows{}, nil
	}
	chosen := chosenRows{lake.Rows{}, map[int64]string{}}
	return chosen, split.Rows.Scan(progress.Without(ctx), parquetfile.Format{}, split.Path, table.Hints{}, split.Part, func(b *table.Batch) error {
		for i := range b.Rows {
			chosen.rows.Add(b.Number(i))
		}
		for i, cause := range b.Faults {
			chosen.faults[b.Number(i)] = cause
		}
		return nil
	})
}
