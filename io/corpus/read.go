package corpus

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/walkbeam/walkbeam/io/fault"
	"github.com/walkbeam/walkbeam/io/internal/parquetfile"
	"github.com/walkbeam/walkbeam/io/table"
	"github.com/walkbeam/walkbeam/model/ids"
	"github.com/walkbeam/walkbeam/model/walk"
)

// Reader reads splits as walks over numbered nodes.
type Reader struct {
	// Number sets numbers[i] to the number of id i, or to [ids.Absent]. It may be given ids that
	// occur in no good row.
	Number     func(c ids.Column, numbers []int32) error
	MaxBadRows int64

	Bad  table.BadRows
	Rows int64 // Bad and empty ones too.

	split    Split
	column   string
	row      int64 // In the file, of the row that is open.
	open     bool
	cause    string // Why the open row is bad.
	chosen   chosenRows
	batch    walk.Batch
	numberer numberer
	types    *typeReader // Nil if nodes have none.
}

// Walks yields the good rows of a split. A batch is valid until the next one.
func (r *Reader) Walks(ctx context.Context, split Split) iter.Seq2[*walk.Batch, error] {
	return func(yield func(*walk.Batch, error) bool) {
		stopped := errors.New("stopped")
		err := r.read(ctx, split, func() error {
			if !yield(&r.batch, nil) {
				return stopped
			}
			return context.Cause(ctx)
		})
		if err != nil && !errors.Is(err, stopped) {
			yield(nil, err)
		}
	}
}

func (r *Reader) read(ctx context.Context, split Split, yield func() error) (err error) {
	if r.chosen, err = chooseRows(ctx, split); err != nil {
		return err
	}
	f, err := parquetfile.Open(ctx, split.Path)
	if err != nil {
		return err
	}
	defer f.Close()
	pages, err := f.Pages(split.Part, split.Column)
	if err != nil {
		return err
	}
	defer pages.Close()
	r.split, r.column, r.row, r.open = split, f.Columns()[split.Column].Name, split.Part.FirstRow, false
	r.numberer.lookUp, r.numberer.idType, r.numberer.dictionary, r.types = r.Number, split.IDType, false, nil
	r.batch.Reset()
	if split.Types == nil {
		return r.readPages(pages, yield)
	}
	typePages, err := f.Pages(split.Part, *split.Types)
	if err != nil {
		return err
	}
	defer typePages.Close()
	r.types = newTypeReader(typePages)
	if err = r.readPages(pages, yield); err == nil {
		err = r.types.finish()
	}
	if errors.Is(err, errUnevenTypes) {
		return fault.BadData.Errorf("%s: %w", split.Path, err)
	}
	return err
}

func (r *Reader) readPages(pages *parquetfile.Pages, yield func() error) error {
	for {
		page, err := pages.Next()
		if err != nil {
			return err
		}
		if page == nil {
			if err := r.closeRow(); err != nil {
				return err
			}
			return yield()
		}
		if err := r.addPage(page); err != nil {
			return err
		}
		// The last row may go on in the next page.
		if all, closed := r.batch.Nodes, r.closed(); closed > 0 {
			r.batch.Nodes = all[:closed]
			if err := yield(); err != nil {
				return err
			}
			r.batch.Nodes, r.batch.Ends = all[:copy(all, all[closed:])], r.batch.Ends[:0]
		}
	}
}

// closed returns the number of nodes before the open row.
func (r *Reader) closed() int {
	if r.batch.Len() == 0 {
		return 0
	}
	return r.batch.Ends[r.batch.Len()-1]
}

func (r *Reader) addPage(page *parquetfile.Page) error {
	numbers, err := r.numberPage(page)
	if err != nil {
		return err
	}
	for at := 0; at < page.Entries; {
		if page.Repetition[at] == 0 {
			if err := r.closeRow(); err != nil {
				return err
			}
			r.row, r.open, r.cause = r.row+1, true, r.chosen.faults[r.row+1]
		}
		end := page.Entries
		if next := bytes.IndexByte(page.Repetition[at+1:], 0); next >= 0 {
			end = at + 1 + next
		}
		count := end - at
		if page.HasNulls {
			levels := page.Definition[at:end]
			count = bytes.Count(levels, []byte{page.ValueLevel})
			if count < len(levels) && slices.Max(levels) >= page.EntryLevel {
				r.cause = "the id is null"
			}
		}
		r.addNodes(numbers[:count])
		numbers, at = numbers[count:], end
	}
	return nil
}

func (r *Reader) addNodes(numbers []int32) {
	var signs int32
	for _, number := range numbers {
		signs |= number
	}
	for i := 0; signs < 0 && r.cause == ""; i++ {
		if numbers[i] < 0 {
			r.cause = r.numberer.cause(numbers[i])
		}
	}
	r.batch.Nodes = append(r.batch.Nodes, numbers...)
}

func (r *Reader) closeRow() error {
	if !r.open {
		return nil
	}
	if r.open = false; r.chosen.rows != nil && !r.chosen.rows.Has(r.row) {
		r.batch.Nodes = r.batch.Nodes[:r.closed()]
		return nil
	}
	r.Rows++
	if r.cause != "" {
		r.batch.Nodes = r.batch.Nodes[:r.closed()]
		last := fmt.Sprintf("%s, row %d, column %q: %s", r.split.Path, r.row, r.column, r.cause)
		return r.Bad.Add(table.BadRows{Count: 1, Last: last}, r.MaxBadRows)
	}
	if len(r.batch.Nodes) > r.closed() {
		r.batch.Ends = append(r.batch.Ends, len(r.batch.Nodes))
	}
	return nil
}

func (r *Reader) numberPage(page *parquetfile.Page) ([]int32, error) {
	if r.types == nil {
		return r.numberer.number(page)
	}
	types, err := r.types.beside(page)
	if err != nil {
		return nil, err
	}
	return r.numberer.numberTyped(page, types, r.types.names.IDs())
}
