package corpus

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"iter"

	"github.com/walkbeam/walkbeam/internal/memory"
	"github.com/walkbeam/walkbeam/io/parquetfile"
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

	split      Split
	column     string
	row        int64 // In the file, of the row that is open.
	open       bool
	cause      string // Why the open row is bad.
	batch      walk.Batch
	dictionary []int32
	numbers    []int32
	causes     []string // A number below ids.Absent stands for one of these.
	scratch    ids.Column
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

func (r *Reader) read(ctx context.Context, split Split, yield func() error) error {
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
	r.dictionary, r.causes = r.dictionary[:0], []string{"the id is null"}
	r.batch.Reset()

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
			r.batch.Nodes, r.batch.Ends = append(all[:0], all[closed:]...), r.batch.Ends[:0]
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
			r.row, r.open, r.cause = r.row+1, true, ""
		}
		end := page.Entries
		if next := bytes.IndexByte(page.Repetition[at+1:], 0); next >= 0 {
			end = at + 1 + next
		}
		count := end - at
		if page.HasNulls {
			levels := page.Definition[at:end]
			count = bytes.Count(levels, []byte{page.ValueLevel})
			if page.NullsPossible && bytes.IndexByte(levels, page.NullLevel) >= 0 {
				r.cause = r.causes[0]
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
		if numbers[i] == ids.Absent {
			r.cause = "the file changed while it was read"
		} else if numbers[i] < 0 {
			r.cause = r.causes[ids.Absent-numbers[i]]
		}
	}
	r.batch.Nodes = append(r.batch.Nodes, numbers...)
}

func (r *Reader) closeRow() error {
	if !r.open {
		return nil
	}
	r.Rows, r.open = r.Rows+1, false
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

// numberPage numbers a dictionary once, and not each value that refers to it.
func (r *Reader) numberPage(page *parquetfile.Page) (_ []int32, err error) {
	if page.Indexes == nil {
		r.numbers, err = r.number(&page.Values, r.numbers)
		return r.numbers, err
	}
	if len(r.dictionary) == 0 {
		if r.dictionary, err = r.number(&page.Values, r.dictionary); err != nil {
			return nil, err
		}
	}
	r.numbers = memory.Resize(r.numbers, len(page.Indexes))
	numbers, dictionary := r.numbers, r.dictionary
	for i, index := range page.Indexes {
		numbers[i] = dictionary[index]
	}
	return numbers, nil
}

func (r *Reader) number(values *table.Column, numbers []int32) ([]int32, error) {
	rejected := map[int]int32{}
	column := values.IDs(r.split.IDType, &r.scratch, func(i int, cause string) {
		if cause != r.causes[len(r.causes)-1] {
			r.causes = append(r.causes, cause)
		}
		rejected[i] = ids.Absent - int32(len(r.causes)-1)
	})
	numbers = memory.Resize(numbers, column.Len())
	err := r.Number(column, numbers)
	for i, mark := range rejected {
		numbers[i] = mark
	}
	return numbers, err
}
