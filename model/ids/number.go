package ids

import (
	"context"
	"math"
	"math/bits"
	"slices"

	"github.com/walkbeam/walkbeam/internal/memory"
	"github.com/walkbeam/walkbeam/internal/parallel"
)

// Number returns the distinct ids of columns in ascending order, and each column as positions in
// that list. So the numbering does not depend on the order of rows or on how they are split.
// If any column holds strings, all ids become strings.
func Number(ctx context.Context, columns []Column) (distinct Column, numbers [][]int32, err error) {
	idType, inner, total := Int64, Type(""), 0
	for _, c := range columns {
		idType, inner, total = Wider(idType, c.Type()), Wider(inner, c.Inner), total+c.Len()
	}
	all := memory.Make[int32](total)
	for _, c := range columns {
		numbers, all = append(numbers, all[:c.Len():c.Len()]), all[c.Len():]
	}
	if idType == Int64 {
		// The bitmap then takes at most a byte or two for each id in columns.
		if least, span := bounds(ctx, columns); span/8 < uint64(total) {
			distinct, err = numberDense(ctx, columns, numbers, least, span)
			return distinct, numbers, err
		}
	}
	distinct, err = numberSparse(ctx, columns, numbers, idType)
	distinct.Inner = inner
	return distinct, numbers, err
}

// bounds returns the least id, and how far above it the greatest is.
func bounds(ctx context.Context, columns []Column) (least int64, span uint64) {
	lows := slices.Repeat([]int64{math.MaxInt64}, len(columns)+1)
	highs := slices.Repeat([]int64{math.MinInt64}, len(columns)+1)
	err := parallel.Each(ctx, len(columns), func(_, i int) {
		low, high := lows[i], highs[i]
		for _, id := range columns[i].Ints {
			low, high = min(low, id), max(high, id)
		}
		lows[i], highs[i] = low, high
	})
	if err != nil {
		return 0, math.MaxUint64
	}
	return slices.Min(lows), uint64(slices.Max(highs) - slices.Min(lows))
}

// numberDense numbers integers that lie close together by their rank in a bitmap.
func numberDense(ctx context.Context, columns []Column, numbers [][]int32, least int64, span uint64) (Column, error) {
	type word struct{ present, before uint64 }
	words := make([]word, span/64+1)
	for _, c := range columns {
		for _, id := range c.Ints {
			at := uint64(id - least)
			words[at/64].present |= 1 << (at % 64)
		}
	}
	var distinct Column
	for i := range words {
		words[i].before = uint64(len(distinct.Ints))
		for rest := words[i].present; rest != 0; rest &= rest - 1 {
			distinct.Ints = append(distinct.Ints, least+int64(64*i+bits.TrailingZeros64(rest)))
		}
		if len(distinct.Ints) > MaxNodes {
			return Column{}, ErrTooMany
		}
	}
	return distinct, parallel.Each(ctx, len(columns), func(_, i int) {
		out := numbers[i]
		for k, id := range columns[i].Ints {
			at := uint64(id - least)
			w := words[at/64]
			out[k] = int32(w.before) + int32(bits.OnesCount64(w.present&(1<<(at%64)-1)))
		}
	})
}

// numberSparse lets each worker number ids in an index of its own, and then reconciles them.
func numberSparse(ctx context.Context, columns []Column, numbers [][]int32, idType Type) (Column, error) {
	indexes := make([]*Index, parallel.Workers())
	for i := range indexes {
		indexes[i] = NewIndex(idType)
	}
	owners := make([]int, len(columns))
	err := parallel.For(ctx, len(columns), func(worker, i int) error {
		owners[i] = worker
		return indexes[worker].Add(columns[i], numbers[i])
	})
	if err != nil {
		return Column{}, err
	}

	merged, renumber := indexes[0], make([][]int32, len(indexes))
	for worker := 1; worker < len(indexes); worker++ {
		renumber[worker] = make([]int32, indexes[worker].ids.Len())
		if err := merged.Add(indexes[worker].ids, renumber[worker]); err != nil {
			return Column{}, err
		}
	}
	order := merged.ids.Ascending()
	renumber[0] = make([]int32, len(order))
	for rank, number := range order {
		renumber[0][number] = int32(rank)
	}
	for _, own := range renumber[1:] {
		translate(own, renumber[0])
	}
	err = parallel.Each(ctx, len(columns), func(_, i int) { translate(numbers[i], renumber[owners[i]]) })
	return merged.ids.Take(order, Column{}), err
}

func translate(numbers, to []int32) {
	for i, number := range numbers {
		numbers[i] = to[number]
	}
}
