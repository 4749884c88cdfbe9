package source

import (
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/walkbeam/walkbeam/io/internal/lake"
	"github.com/walkbeam/walkbeam/io/table"
)

// shape is the columns of a view, without the values of its partition. Most files of an input have
// the same, and share it so that many wide files take little memory.
type shape struct {
	// What it follows from.
	table  *Table
	stored []table.Field
	keys   []key

	fields     []table.Field
	refs       []Ref
	keyColumns []int    // The column of each key, or -1 if the file's own stands.
	locator    *locator // In a table.
}

// shapes holds the last few that were made.
type shapes struct {
	mutex  sync.Mutex
	recent []*shape
}

func (all *shapes) of(f File, stored []table.Field) *shape {
	all.mutex.Lock()
	defer all.mutex.Unlock()
	sameKey := func(a, b key) bool { return a.Field == b.Field && a.outer == b.outer }
	for _, s := range all.recent {
		if s.table == f.Table && slices.Equal(s.stored, stored) && slices.EqualFunc(s.keys, f.keys, sameKey) {
			return s
		}
	}
	s := &shape{table: f.Table, stored: stored, keys: f.keys}
	if f.Table != nil {
		s.useSchema()
	} else {
		s.useKeys()
	}
	const most = 16
	all.recent = append([]*shape{s}, all.recent[:min(len(all.recent), most-1)]...)
	return s
}

func (s *shape) useSchema() {
	s.locator = newLocator(s.stored)
	for _, column := range s.table.columns {
		ref := s.locator.locate(column)
		if ref.Kind != column.Kind && ref.Kind != table.Int && ref.Kind != table.Date { // Only those widen to another kind.
			column.Field = ref.Field
		}
		s.fields, s.refs = append(s.fields, column.Field), append(s.refs, ref)
	}
}

// lacksIDs reports a file whose table has no way to tell its columns.
func (s *shape) lacksIDs() bool {
	return s.table != nil && !s.locator.hasIDs &&
		!slices.ContainsFunc(s.table.columns, func(c lake.Column) bool { return len(c.StoredNames) > 0 })
}

func (s *shape) useKeys() {
	s.fields = slices.Clone(s.stored)
	for i, field := range s.stored {
		s.refs = append(s.refs, Ref{Field: field, Stored: i})
	}
	for _, k := range s.keys {
		ref := Ref{Field: k.Field, Stored: Constant}
		i := slices.IndexFunc(s.stored, func(f table.Field) bool { return strings.EqualFold(f.Name, k.Name) })
		switch {
		case i < 0:
			i, s.fields, s.refs = len(s.fields), append(s.fields, k.Field), append(s.refs, ref)
		case k.outer:
			i = -1
		default: // The folder has the value, as it does for Spark and DuckDB. The file knows a string for one.
			if s.stored[i].Kind == table.String {
				ref.Kind = table.String
			}
			s.fields[i], s.refs[i] = k.Field, ref
		}
		s.keyColumns = append(s.keyColumns, i)
	}
	if len(s.fields) > len(s.stored) && !slices.ContainsFunc(s.stored, func(f table.Field) bool { return f.Name != "" }) {
		for i := range s.stored { // A column with no name among named ones would be taken for an index.
			s.fields[i].Name = strconv.Itoa(i + 1)
		}
	}
}

// locator finds a table's columns in one of its files.
type locator struct {
	fields []table.Field
	byID   map[int]int
	byName map[string]int // As spelled, and in lower case.
	hasIDs bool
}

func newLocator(fields []table.Field) *locator {
	l := &locator{fields: fields, byID: map[int]int{}, byName: map[string]int{}}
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
	i, ok := l.find(column)
	if !ok {
		return Ref{Field: column.Field, Stored: Constant, Constant: column.Default}
	}
	ref := Ref{Field: l.fields[i], Stored: i, RawUUID: column.Type == table.UUIDType && l.fields[i].Type != table.UUIDType}
	ref.Name, ref.ID = column.Name, column.ID
	return ref
}

func (l *locator) find(column lake.Column) (i int, ok bool) {
	if column.ByID && l.hasIDs {
		i, ok = l.byID[column.ID]
		return i, ok
	}
	for _, name := range column.StoredNames {
		for _, spelling := range []string{name, strings.ToLower(name)} {
			if i, ok = l.byName[spelling]; ok {
				return i, true
			}
		}
	}
	return 0, false
}
