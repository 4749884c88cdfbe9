package source

import (
	"context"
	"encoding/binary"
	"fmt"
	"slices"
	"strconv"

	"github.com/walkbeam/walkbeam/internal/progress"
	"github.com/walkbeam/walkbeam/io/fault"
	"github.com/walkbeam/walkbeam/io/internal/lake"
	"github.com/walkbeam/walkbeam/io/internal/parquetfile"
	"github.com/walkbeam/walkbeam/io/table"
)

// deleted is the deletes of one data file, in memory.
type deleted struct {
	positions []lake.Rows
	keys      []keySet // One for each of the equality deletes.
}

// One delete file often applies to many data files, and is then read once for all of them.
var (
	positionCache cache[map[string]lake.Rows]
	keyCache      cache[keySet]
)

func loadDeletes(ctx context.Context, deletes lake.Deletes) (d deleted, err error) {
	ctx = progress.Without(ctx)
	if deletes.Vector != nil {
		rows, err := deletes.Vector.Read(ctx)
		if err != nil {
			return deleted{}, err
		}
		d.positions = append(d.positions, rows)
	}
	for _, file := range deletes.Positions {
		byName, err := positionCache.get(fmt.Sprint(file), func() (map[string]lake.Rows, int, error) { return readPositions(ctx, file.Path) })
		if err != nil {
			return deleted{}, err
		}
		d.positions = append(d.positions, byName[deletes.Name])
	}
	for _, equality := range deletes.Equalities {
		keys, err := keyCache.get(fmt.Sprint(equality), func() (keySet, int, error) { return readKeys(ctx, equality) })
		if err != nil {
			return deleted{}, err
		}
		d.keys = append(d.keys, keys)
	}
	return d, nil
}

func (d deleted) markPositions(first int64, drop []bool) {
	for _, rows := range d.positions {
		rows.Mark(first, drop)
	}
}

// scanDeletes reads the columns of a delete file, which must have them all.
func scanDeletes(ctx context.Context, path string, columns []lake.Column, yield func([]Ref, *table.Batch) error) error {
	format := parquetfile.Format{}
	layout, err := format.Describe(ctx, path, table.Hints{})
	if err != nil {
		return err
	}
	var q Query
	stored := newLocator(layout.Fields)
	for _, column := range columns {
		if q.Columns = append(q.Columns, stored.locate(column)); q.Columns[len(q.Columns)-1].Stored == Constant {
			return fault.BadData.Errorf("%s: the delete file has no column %q", path, column.Name)
		}
	}
	for _, part := range layout.Parts {
		if err := q.Scan(ctx, format, path, table.Hints{}, part, func(b *table.Batch) error { return yield(q.Columns, b) }); err != nil {
			return err
		}
	}
	return nil
}

var positionColumns = []lake.Column{
	{Field: table.Field{Name: "file_path"}, StoredNames: []string{"file_path"}},
	{Field: table.Field{Name: "pos"}, StoredNames: []string{"pos"}},
}

func readPositions(ctx context.Context, path string) (byName map[string]lake.Rows, bytes int, err error) {
	byName = map[string]lake.Rows{}
	err = scanDeletes(ctx, path, positionColumns, func(_ []Ref, b *table.Batch) error {
		names, positions := &b.Columns[0], &b.Columns[1]
		if names.Kind != table.String || positions.Kind != table.Int || slices.Contains(names.Nulls, true) || slices.Contains(positions.Nulls, true) {
			return fault.BadData.Errorf("%s: the delete file has a null, or a column of the wrong type", path)
		}
		for row, position := range positions.Ints {
			if byName[string(names.At(row))] == nil {
				byName[string(names.At(row))], bytes = lake.Rows{}, bytes+len(names.At(row))+entryBytes
			}
			byName[string(names.At(row))].Add(position)
		}
		bytes += 2 * b.Rows
		return nil
	})
	return byName, bytes, err
}

// keySet holds rows in the form of [appendKey].
type keySet map[string]struct{}

func readKeys(ctx context.Context, equality lake.Equality) (keys keySet, bytes int, err error) {
	keys = keySet{}
	var key []byte
	for _, file := range equality.Files {
		err := scanDeletes(ctx, file.Path, equality.Columns, func(refs []Ref, b *table.Batch) error {
			for row := range b.Rows {
				key = appendKey(key[:0], refs, b.Columns, row)
				keys[string(key)], bytes = struct{}{}, bytes+len(key)+entryBytes
			}
			return nil
		})
		if err != nil {
			return nil, 0, err
		}
	}
	return keys, bytes, nil
}

func (keys keySet) mark(refs []Ref, columns []table.Column, drop []bool) {
	var key []byte
	for row := range drop {
		key = appendKey(key[:0], refs, columns, row)
		if _, ok := keys[string(key)]; ok {
			drop[row] = true
		}
	}
}

// appendKey gives equal rows equal bytes, whatever width or unit their files store. Nulls are equal too.
func appendKey(key []byte, refs []Ref, columns []table.Column, row int) []byte {
	for i := range columns {
		c := &columns[i]
		if c.IsNull(row) {
			key = append(key, 0)
			continue
		}
		switch key = append(key, 1); c.Kind {
		case table.String, table.Text:
			key = append(binary.AppendUvarint(key, uint64(len(c.At(row)))), c.At(row)...)
		case table.Float:
			key = append(strconv.AppendFloat(key, c.Floats[row], 'b', -1, 64), ' ')
		case table.Date, table.Time:
			t := refs[i].Instant(c.Ints[row])
			key = binary.AppendVarint(binary.AppendVarint(key, t.Unix()), int64(t.Nanosecond()))
		default:
			key = binary.AppendVarint(key, c.Ints[row])
		}
	}
	return key
}
