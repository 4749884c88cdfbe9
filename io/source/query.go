package source

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/google/uuid"

	"github.com/walkbeam/walkbeam/internal/memory"
	"github.com/walkbeam/walkbeam/io/fault"
	"github.com/walkbeam/walkbeam/io/internal/lake"
	"github.com/walkbeam/walkbeam/io/table"
	"github.com/walkbeam/walkbeam/model/ids"
)

// Query is all that a worker needs, beside the format, to read the wanted rows of a file. It is plain data.
type Query struct {
	Columns []Ref        `json:",omitempty"`
	Where   []Clause     `json:",omitempty"`
	Deletes lake.Deletes `json:",omitzero"`
	Keys    [][]Ref      `json:",omitempty"` // The columns of each of the equality deletes.
}

// Clause is a condition and its column.
type Clause struct {
	table.Condition
	Ref Ref
}

// DropsRows reports whether the query may leave rows out.
func (q Query) DropsRows() bool {
	return len(q.Where) > 0 || q.Deletes.Vector != nil || len(q.Deletes.Positions) > 0 || len(q.Keys) > 0
}

// Scan is [table.Format.Scan] for the query's columns and rows. Rows keep their places in the file.
// One that a condition cannot judge is kept, with a fault.
func (q Query) Scan(
	ctx context.Context, format table.Format, path string, hints table.Hints, part table.Part, yield func(*table.Batch) error,
) (err error) {
	s := &scanner{Query: q}
	refs := slices.Concat(q.Columns, slices.Concat(q.Keys...))
	for _, clause := range q.Where {
		comparison, err := clause.On(clause.Ref.Field)
		if err != nil {
			return fault.Usage.Wrap(err)
		}
		s.comparisons, refs = append(s.comparisons, comparison), append(refs, clause.Ref)
	}
	for _, ref := range refs {
		if ref.Kind == table.Unsupported {
			return fault.BadData.Errorf("%s: column %q has type %s, unlike its table", path, ref.Name, ref.Type)
		}
		if ref.Stored != Constant && !slices.Contains(s.stored, ref.Stored) {
			s.stored = append(s.stored, ref.Stored)
		}
	}
	if s.deleted, err = loadDeletes(ctx, q.Deletes); err != nil {
		return err
	}
	return format.Scan(ctx, path, hints, part, s.stored, func(stored *table.Batch) error {
		b, err := s.convert(stored)
		if err != nil {
			return fault.BadData.Errorf("%s: %w", path, err)
		}
		if b.Rows == 0 && stored.Rows > 0 && !b.HasNodes() {
			return nil
		}
		return yield(b)
	})
}

type scanner struct {
	Query
	stored      []int // The columns that the format is asked for.
	comparisons []*table.Comparison
	deleted     deleted
	drop        []bool
}

func (s *scanner) convert(stored *table.Batch) (_ *table.Batch, err error) {
	b := *stored
	if b.Columns, err = s.values(stored, s.Columns...); err != nil || !s.DropsRows() {
		return &b, err
	}
	s.drop = memory.Resize(s.drop, b.Rows)
	clear(s.drop)
	s.deleted.markPositions(b.FirstRow, s.drop)
	for i, refs := range s.Keys {
		columns, err := s.values(stored, refs...)
		if err != nil {
			return nil, err
		}
		s.deleted.keys[i].mark(refs, columns, s.drop)
	}
	if err := s.filter(stored, &b); err != nil || !slices.Contains(s.drop, true) {
		return &b, err
	}
	return b.Keep(func(row int) bool { return !s.drop[row] }), nil
}

// filter marks the rows that fail a condition. A row that the format could not read stays, since its
// values may be those of other columns.
func (s *scanner) filter(stored, b *table.Batch) error {
	faults := map[int]string{}
	for i, comparison := range s.comparisons {
		columns, err := s.values(stored, s.Where[i].Ref)
		if err != nil {
			return err
		}
		if c, kind := &columns[0], s.Where[i].Ref.Kind; c.Kind == table.Int && (kind == table.Text || kind == table.String) {
			c.Kind, c.Column = table.Text, c.AsStrings()
		}
		comparison.DecimalComma = stored.DecimalComma
		for row, dropped := range s.drop {
			if dropped {
				continue
			}
			if passes, err := comparison.Passes(&columns[0], row); err != nil {
				faults[row] = fmt.Sprintf("in column %q, %v", comparison.Column, err)
			} else if !passes {
				s.drop[row] = true
			}
		}
	}
	for row := range stored.Faults {
		s.drop[row] = false
	}
	maps.Copy(faults, stored.Faults)
	b.Faults = faults
	return nil
}

func (s *scanner) values(stored *table.Batch, refs ...Ref) (columns []table.Column, err error) {
	columns = make([]table.Column, len(refs))
	for i, ref := range refs {
		if ref.Stored == Constant {
			columns[i], err = ref.Repeat(ref.Constant, stored.Rows)
		} else if columns[i] = stored.Columns[slices.Index(s.stored, ref.Stored)]; ref.RawUUID {
			columns[i].Column = spellUUIDs(columns[i].Column)
		}
		if err != nil {
			return nil, err
		}
	}
	return columns, nil
}

func spellUUIDs(raw ids.Column) ids.Column {
	raw, spelled := raw.AsStrings(), ids.Strings()
	for i := range raw.Len() {
		if id, err := uuid.FromBytes(raw.At(i)); err == nil {
			spelled.AppendString([]byte(id.String()))
		} else {
			spelled.AppendString(raw.At(i))
		}
	}
	return spelled
}
