package edgegraph

import (
	"context"
	"errors"
	"fmt"
	"math/bits"
	"slices"

	"github.com/walkbeam/walkbeam/internal/memory"
	"github.com/walkbeam/walkbeam/io/stagefile"
)

// arcs is a batch of arcs in three columns. Values, if there are any, are weights or relations' numbers.
type arcs struct {
	src, dst []int32
	values   []float64
}

// spill holds arcs in files, from which those that leave any range of cells can be read. A cell is a few
// thousandths of the nodes.
type spill struct {
	prefix    string
	shift     int // From a node to its cell.
	cells     int
	hasValues bool
	starts    [][]int64 // For each file, where each cell's arcs start, and where the last ones end.

	total  int64
	sorted arcs
}

func newSpill(prefix string, nodes int, hasValues bool) *spill {
	const cellBits = 12
	shift := max(bits.Len(uint(nodes))-cellBits, 0)
	return &spill{prefix: prefix, shift: shift, cells: (nodes-1)>>shift + 1, hasValues: hasValues}
}

func (s *spill) path(file int) string { return fmt.Sprintf("%s-%06d", s.prefix, file) }

// add writes the arcs that each gives, twice over, to a new file.
func (s *spill) add(ctx context.Context, each func(give func(src, dst int32, value float64))) error {
	starts := make([]int64, s.cells+1)
	each(func(src, _ int32, _ float64) { starts[src>>s.shift+1]++ })
	for cell := range s.cells {
		starts[cell+1] += starts[cell]
	}
	count, next, to := int(starts[s.cells]), slices.Clone(starts), &s.sorted
	if to.src, to.dst = memory.Resize(to.src, count), memory.Resize(to.dst, count); s.hasValues {
		to.values = memory.Resize(to.values, count)
	}
	each(func(src, dst int32, value float64) {
		at := &next[src>>s.shift]
		if to.src[*at], to.dst[*at] = src, dst; s.hasValues {
			to.values[*at] = value
		}
		*at++
	})
	s.starts, s.total = append(s.starts, starts), s.total+int64(count)
	return stagefile.WriteValues(ctx, s.path(len(s.starts)-1), nil, to.src, to.dst, memory.Cast[int32](to.values))
}

// count returns how many arcs leave a cell.
func (s *spill) count(cell int) (count int64) {
	for _, starts := range s.starts {
		count += starts[cell+1] - starts[cell]
	}
	return count
}

// cellRange is the cells from from up to to.
type cellRange struct{ from, to int }

// read returns the arcs that leave some cells, in a batch for each file. Sources are counted from the first of them.
func (s *spill) read(ctx context.Context, r cellRange) (batches []arcs, err error) {
	for file, starts := range s.starts {
		first, count, all, path := starts[r.from], int(starts[r.to]-starts[r.from]), starts[s.cells], s.path(file)
		batch := arcs{src: memory.Make[int32](count), dst: memory.Make[int32](count)}
		if s.hasValues {
			batch.values = memory.Make[float64](count)
		}
		err := errors.Join(stagefile.ReadValuesAt(ctx, path, first, batch.src), stagefile.ReadValuesAt(ctx, path, all+first, batch.dst),
			stagefile.ReadValuesAt(ctx, path, all+first, batch.values))
		if err != nil {
			return nil, err
		}
		for i := range batch.src {
			batch.src[i] -= int32(r.from << s.shift)
		}
		batches = append(batches, batch)
	}
	return batches, nil
}

// ranges cuts the cells of spills of one graph into ranges of at most so many arcs, or else of one cell.
// It also returns the arcs of the fullest cell.
func ranges(most int64, spills ...*spill) (all []cellRange, fullest int64) {
	var held int64
	for cell := range spills[0].cells {
		var count int64
		for _, s := range spills {
			count += s.count(cell)
		}
		if held += count; cell == 0 || held > most {
			all, held = append(all, cellRange{from: cell}), count
		}
		all[len(all)-1].to, fullest = cell+1, max(fullest, count)
	}
	return all, fullest
}
