package source

import (
	"slices"

	"github.com/walkbeam/walkbeam/io/fault"
	"github.com/walkbeam/walkbeam/io/internal/lake"
	"github.com/walkbeam/walkbeam/io/table"
)

// View is a file as a user sees it.
type View struct {
	// Layout has the columns of the file's table, or else the file's own and then its partition keys.
	// Its parts are those in which a row may pass the conditions.
	table.Layout

	shape  *shape
	values map[int]table.Value // Of partition columns.
	base   Query               // All but the columns.
}

// Ref says where the values of a column come from.
type Ref struct {
	table.Field
	Stored   int         // The column of the file, or [Constant].
	Constant table.Value `json:",omitzero"`
	RawUUID  bool        `json:",omitzero"` // Whether the file holds a UUID as bytes, without saying so.
}

// Constant is [Ref.Stored] for a column that the file does not hold.
const Constant = -1

// View combines the file's own layout with what its folders or its table add.
func (f File) View(stored table.Layout) (*View, error) {
	v := &View{Layout: stored, values: f.Values, base: Query{Deletes: f.Deletes}}
	if v.Select = nil; len(stored.Parts) == 0 {
		return v, nil
	}
	if v.shape = f.shapes.of(f, stored.Fields); v.shape.lacksIDs() {
		return nil, fault.BadData.Errorf("%s: the file has no field ids and its table no name mapping, so its columns are unknown", f.Path)
	}
	if v.Fields = v.shape.fields; len(f.keys) > 0 {
		v.values = map[int]table.Value{}
		for i, k := range f.keys {
			v.values[v.shape.keyColumns[i]] = k.value
		}
	}
	for _, equality := range f.Deletes.Equalities {
		v.base.Keys = append(v.base.Keys, v.locate(equality.Columns))
	}
	filter, err := table.NewFilter(f.Origin(), f.where, v.Fields)
	if err != nil {
		return nil, err
	}
	return v, v.narrow(f, filter, stored)
}

func (v *View) ref(column int) Ref {
	ref := v.shape.refs[column]
	if value, ok := v.values[column]; ok {
		if ref.Stored != Constant { // A table's log has the last word on a partition column.
			ref = Ref{Field: v.shape.table.columns[column].Field, Stored: Constant}
		}
		ref.Constant = value
	}
	return ref
}

func (v *View) locate(columns []lake.Column) (refs []Ref) {
	for _, column := range columns {
		if i := slices.IndexFunc(v.Fields, func(f table.Field) bool { return f.ID == column.ID }); i >= 0 {
			refs = append(refs, v.ref(i))
		} else { // It has been dropped since.
			refs = append(refs, v.shape.locator.locate(column))
		}
	}
	return refs
}

// narrow settles what it can of the conditions without reading a row, and keeps the rest for queries.
func (v *View) narrow(f File, filter table.Filter, stored table.Layout) error {
	var open table.Filter
	for _, each := range filter {
		ref := v.ref(each.Index)
		if ref.Stored == Constant {
			ref.Field = v.Fields[each.Index]
			value, err := ref.Repeat(ref.Constant, 1)
			if err != nil {
				return fault.BadData.Errorf("%s: %w", f.Path, err)
			}
			if passes, err := each.Passes(&value, 0); err == nil {
				if !passes {
					v.Parts = nil
					return nil
				}
				continue
			}
		}
		// An older file may hold a narrower type than its table has now.
		comparison, err := each.On(ref.Field)
		if err != nil {
			return fault.BadData.Errorf("%s: %w", f.Path, err)
		}
		v.base.Where = append(v.base.Where, Clause{each.Condition, ref})
		if each.Comparison, each.Index = comparison, ref.Stored; ref.Stored != Constant && !ref.RawUUID {
			open = append(open, each)
		}
	}
	if len(open) > 0 && stored.Select != nil {
		v.Parts = stored.Select(open.Excludes)
	}
	return nil
}

// Stored returns the file's own column for one of the view's, or [Constant].
func (v *View) Stored(column int) int { return v.ref(column).Stored }

// Query returns how to read some of the view's columns.
func (v *View) Query(columns ...int) Query {
	q := v.base
	for _, column := range columns {
		q.Columns = append(q.Columns, v.ref(column))
	}
	return q
}
