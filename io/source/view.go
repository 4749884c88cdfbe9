package source

import (
	"slices"
	"strconv"
	"strings"

	"github.com/walkbeam/walkbeam/io/fault"
	"github.com/walkbeam/walkbeam/io/lake"
	"github.com/walkbeam/walkbeam/io/table"
)

// View is a file as a user sees it.
type View struct {
	// Layout has the columns of the file's table, or else the file's own and then its partition keys.
	// Its parts are those in which a row may pass the conditions.
	table.Layout

	refs []Ref
	base Query // All but the columns.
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
	v := &View{Layout: stored, base: Query{Deletes: f.Deletes}}
	if v.Select = nil; len(stored.Parts) == 0 {
		return v, nil
	}
	var err error
	if f.Table != nil {
		err = v.useSchema(f, stored.Fields)
	} else {
		v.useKeys(f.keys, stored.Fields)
	}
	if err != nil {
		return nil, err
	}
	filter, err := table.NewFilter(f.Origin(), f.where, v.Fields)
	if err != nil {
		return nil, err
	}
	return v, v.narrow(f, filter, stored)
}

func (v *View) useSchema(f File, stored []table.Field) error {
	columns := newLocator(f.Path, stored)
	v.Fields = nil
	for i, column := range f.Table.columns {
		if value, ok := f.Values[i]; ok {
			v.Fields, v.refs = append(v.Fields, column.Field), append(v.refs, Ref{Field: column.Field, Stored: Constant, Constant: value})
			continue
		}
		ref := columns.locate(column)
		if ref.Kind != column.Kind && ref.Kind != table.Int && ref.Kind != table.Date { // Only those widen to another kind.
			column.Field = ref.Field
		}
		v.Fields, v.refs = append(v.Fields, column.Field), append(v.refs, ref)
	}
	for _, equality := range f.Deletes.Equalities {
		var refs []Ref
		for _, column := range equality.Columns {
			if i := slices.IndexFunc(v.Fields, func(f table.Field) bool { return f.ID == column.ID }); i >= 0 {
				refs = append(refs, v.refs[i])
			} else { // It has been dropped since.
				refs = append(refs, columns.locate(column))
			}
		}
		v.base.Keys = append(v.base.Keys, refs)
	}
	return columns.check()
}

func (v *View) useKeys(keys []key, stored []table.Field) {
	v.Fields = slices.Clone(stored)
	for i, field := range stored {
		v.refs = append(v.refs, Ref{Field: field, Stored: i})
	}
	for _, k := range keys {
		ref := Ref{Field: k.Field, Stored: Constant, Constant: k.value}
		i := slices.IndexFunc(stored, func(f table.Field) bool { return strings.EqualFold(f.Name, k.Name) })
		if i < 0 {
			v.Fields, v.refs = append(v.Fields, k.Field), append(v.refs, ref)
		} else if !k.outer {
			// The folder has the value, as it does for Spark and DuckDB. The file knows a string for one.
			if v.Fields[i] = k.Field; stored[i].Kind == table.String {
				ref.Kind = table.String
			}
			v.refs[i] = ref
		}
	}
	if len(v.Fields) > len(stored) && !slices.ContainsFunc(stored, func(f table.Field) bool { return f.Name != "" }) {
		for i := range stored { // A column with no name among named ones would be taken for an index.
			v.Fields[i].Name = strconv.Itoa(i + 1)
		}
	}
}

// narrow settles what it can of the conditions without reading a row, and keeps the rest for queries.
func (v *View) narrow(f File, filter table.Filter, stored table.Layout) error {
	var open table.Filter
	for _, each := range filter {
		ref := v.refs[each.Index]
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
func (v *View) Stored(column int) int { return v.refs[column].Stored }

// Query returns how to read some of the view's columns.
func (v *View) Query(columns ...int) Query {
	q := v.base
	for _, column := range columns {
		q.Columns = append(q.Columns, v.refs[column])
	}
	return q
}

// locator finds a table's columns in one of its files.
type locator struct {
	path         string
	fields       []table.Field
	byID         map[int]int
	byName       map[string]int
	hasIDs       bool
	found, blind bool // Whether any column was found, and whether any could not be looked for.
}

func newLocator(path string, fields []table.Field) *locator {
	l := &locator{path: path, fields: fields, byID: map[int]int{}, byName: map[string]int{}}
	for i, field := range slices.Backward(fields) {
		l.byID[field.ID], l.byName[strings.ToLower(field.Name)], l.hasIDs = i, i, l.hasIDs || field.ID != 0
	}
	for i, field := range slices.Backward(fields) {
		l.byName[field.Name] = i
	}
	return l
}

// locate gives a column that the file lacks its default: the file is older than the column.
func (l *locator) locate(column lake.Column) Ref {
	i, ok := l.byID[column.ID]
	if !column.ByID || !l.hasIDs {
		ok, l.blind = false, l.blind || len(column.StoredNames) == 0
		for _, name := range column.StoredNames {
			for _, spelling := range []string{name, strings.ToLower(name)} {
				if !ok {
					i, ok = l.byName[spelling]
				}
			}
		}
	}
	if !ok {
		return Ref{Field: column.Field, Stored: Constant, Constant: column.Default}
	}
	ref := Ref{Field: l.fields[i], Stored: i, RawUUID: column.Type == table.UUIDType && l.fields[i].Type != table.UUIDType}
	ref.Name, ref.ID, l.found = column.Name, column.ID, true
	return ref
}

func (l *locator) check() error {
	if l.blind && !l.found {
		return fault.BadData.Errorf("%s: the file has no field ids, and its table no name mapping, so its columns cannot be told", l.path)
	}
	return nil
}
