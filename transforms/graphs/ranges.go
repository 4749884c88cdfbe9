package graphs

import (
	"context"
	"math/bits"
	"slices"
	"sort"
	"strings"

	"github.com/walkbeam/walkbeam/internal/memory"
	"github.com/walkbeam/walkbeam/internal/transforms/needs"
	"github.com/walkbeam/walkbeam/internal/transforms/stage"
	"github.com/walkbeam/walkbeam/io/edgetable"
	"github.com/walkbeam/walkbeam/io/stagefile"
	"github.com/walkbeam/walkbeam/io/storage"
)

func init() {
	stage.RegisterRecord[hashRange]()
	stage.RegisterDoFn(&cutFn{})
}

// hashRange is one of several equal ranges of hashes.
type hashRange struct {
	Number, Of int
	Files      string // A file of JSON that lists all sorted files.
	Rows       int64
}

type cutFn struct{ Params Params }

func (fn *cutFn) ProcessElement(ctx context.Context, _ string, next func(*sorted) bool, emit func(hashRange)) error {
	const leastShards, leastRows = 16, 1 << 9
	files, rows := stage.All(next), int64(0)
	slices.SortFunc(files, func(a, b sorted) int { return strings.Compare(a.Path, b.Path) })
	for _, file := range files {
		rows += file.Rows
	}
	r := hashRange{
		Of:    int(max(rows/fileRows+1, min(leastShards, rows/leastRows))),
		Files: storage.Join(fn.Params.Dir, SortedFolder, "files.json"),
	}
	var sizes []int64
	err := stage.Do(ctx, func(ctx context.Context) (err error) {
		if sizes, err = r.measure(ctx, files); err != nil {
			return err
		}
		return storage.WriteJSON(ctx, r.Files, files)
	})
	for ; r.Number < r.Of && err == nil; r.Number++ {
		r.Rows = sizes[r.Number]
		emit(r)
	}
	return err
}

// measure returns the rows in every range. A graph is never cut, so it refuses one that does not fit in memory.
func (r hashRange) measure(ctx context.Context, files []sorted) ([]int64, error) {
	sizes := make([]int64, r.Of)
	for _, file := range files {
		all, release, err := stagefile.ReadEdges(ctx, file.Path)
		if err != nil {
			return nil, err
		}
		for number, from := 0, 0; number < r.Of; number++ {
			to := r.start(all, number+1)
			sizes[number], from = sizes[number]+int64(to-from), to
		}
		release()
	}
	if need := needs.Graphs(needs.Grouping(slices.Max(sizes))).Least(); need > memory.Room() {
		return nil, needs.Refuse(need, " for the largest graph")
	}
	return sizes, nil
}

// of returns the rows of a sorted file that are in the range.
func (r hashRange) of(rows edgetable.Rows) edgetable.Rows {
	return slice(rows, r.start(rows, r.Number), r.start(rows, r.Number+1))
}

// start returns where the range of a number begins in a sorted file.
func (r hashRange) start(rows edgetable.Rows, number int) int {
	return sort.Search(rows.Len(), func(i int) bool {
		holder, _ := bits.Mul64(rows.Keys.Hash(i), uint64(r.Of))
		return int(holder) >= number
	})
}
