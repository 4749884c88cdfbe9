// Package nearest finds the rows of a table that are nearest to given vectors. The search is exact:
// it compares every pair, as a matrix product, and holds only the best few of each query.
package nearest

import (
	"context"
	"math"

	"github.com/walkbeam/walkbeam/internal/memory"
	"github.com/walkbeam/walkbeam/internal/parallel"
	"github.com/walkbeam/walkbeam/internal/progress"
	"github.com/walkbeam/walkbeam/model/internal/kernel"
	"github.com/walkbeam/walkbeam/model/matrix"
)

// Hit is a row and how near it is: a higher score is nearer.
type Hit struct {
	Row   int32
	Score float32
}

// Index is the rows that may be answers. It does not copy them.
type Index struct {
	vectors matrix.Matrix
	rows    []int32
	measure matrix.Measure
	factors []float32 // What turns the measure of each of rows into its score.
}

// New indexes the given rows of vectors, which must be ascending. With [matrix.Dot] the score is the
// cosine, so a zero vector is near nothing. With a distance it is minus that distance.
func New(vectors matrix.Matrix, rows []int32, measure matrix.Measure) *Index {
	x := &Index{vectors: vectors, measure: measure, rows: make([]int32, 0, len(rows)), factors: make([]float32, 0, len(rows))}
	for _, row := range rows {
		factor := float32(-1)
		if measure == matrix.Dot {
			factor = float32(1 / matrix.Length(vectors.Row(int(row))))
		}
		if factor <= math.MaxFloat32 {
			x.rows, x.factors = append(x.rows, row), append(x.factors, factor)
		}
	}
	return x
}

// Rows returns the rows that may be answers.
func (x *Index) Rows() []int32 { return x.rows }

// Skip reports whether a row is no answer to query number i. It is asked only about rows that are near.
type Skip func(i int, row int32) bool

// Queries and rows are compared in blocks of these sizes, which keep both and their scores in the cache.
const (
	queriesAtOnce = 128
	rowsAtOnce    = 48
)

// Find returns the k nearest rows to each query, the nearest first and the lower row first in a tie.
// skip may be nil. The result is the same on any number of threads.
func (x *Index) Find(ctx context.Context, queries matrix.Matrix, k int, skip Skip) ([][]Hit, error) {
	k = min(k, len(x.rows))
	found, all := make([][]Hit, queries.Rows()), make([]Hit, k*queries.Rows())
	if k == 0 {
		return found, nil
	}
	for i := range found {
		found[i] = all[i*k : i*k : (i+1)*k]
	}
	scanners := make([]scanner, parallel.Workers())
	return found, parallel.Ranges(ctx, len(found), queriesAtOnce, func(worker, from, to int) {
		s := &scanners[worker]
		s.Index, s.skip, s.first, s.found = x, skip, from, found[from:to]
		s.scan(ctx, queries.Slice(from, to))
		progress.Add(ctx, to-from)
	})
}

// Others is [Index.Find] for rows of the indexed table itself. No row is its own answer.
func (x *Index) Others(ctx context.Context, rows []int32, k int, skip Skip) ([][]Hit, error) {
	return x.Find(ctx, x.vectors.Take(rows, matrix.Matrix{}), k, func(i int, row int32) bool {
		return row == rows[i] || skip != nil && skip(i, row)
	})
}

// scanner answers one block of queries at a time.
type scanner struct {
	*Index
	skip  Skip
	first int     // The number of the block's first query.
	found [][]Hit // A heap for each query.

	panel         matrix.Panel
	block, scores matrix.Matrix
	bars, margins []float32 // For each query, the score to beat, and by how much a row does.
}

func (s *scanner) scan(ctx context.Context, queries matrix.Matrix) {
	s.load(queries)
	for from := 0; from < len(s.rows) && ctx.Err() == nil; from += rowsAtOnce {
		rows := s.rows[from:min(from+rowsAtOnce, len(s.rows))]
		block := s.vectors.Slice(int(rows[0]), int(rows[len(rows)-1])+1)
		if block.Rows() != len(rows) {
			s.block = s.vectors.Take(rows, s.block)
			block = s.block
		}
		s.scores = s.panel.Compare(s.measure, block, s.scores)
		for i, row := range rows {
			s.offer(row, s.factors[from+i], s.scores.Padded(i))
		}
	}
	for _, hits := range s.found {
		sortHeap(hits)
		for i := 0; s.measure == matrix.Dot && i < len(hits); i++ {
			hits[i].Score = min(max(hits[i].Score, -1), 1) // Rounding can overshoot.
		}
	}
}

func (s *scanner) load(queries matrix.Matrix) {
	if s.measure == matrix.Dot {
		queries = queries.Normalized()
	}
	s.panel.Load(queries)
	width := matrix.Matrix{Dim: queries.Rows()}.Stride()
	s.bars, s.margins = memory.Resize(s.bars, width), memory.Resize(s.margins, width)
	for i := range s.bars {
		if s.bars[i] = math.MaxFloat32; i < queries.Rows() && (s.measure != matrix.Dot || matrix.Length(queries.Row(i)) > 0) {
			s.bars[i] = -math.MaxFloat32
		}
	}
}

// offer gives one row to the queries whose bar it clears. Nearly always there is none, which the signs
// of the margins show sixteen at a time.
func (s *scanner) offer(row int32, factor float32, measures []float32) {
	const bothNegative = 1<<63 | 1<<31
	kernel.Active.Blend(s.margins, factor, measures, -1, s.bars)
	pairs := memory.Cast[uint64](s.margins)
	for at := 0; at+8 <= len(pairs); at += 8 {
		if p := (*[8]uint64)(pairs[at : at+8]); p[0]&p[1]&p[2]&p[3]&p[4]&p[5]&p[6]&p[7]&bothNegative == bothNegative {
			continue
		}
		for i := 2 * at; i < 2*at+16; i++ {
			if score := factor * measures[i]; score > s.bars[i] && (s.skip == nil || !s.skip(s.first+i, row)) {
				if s.found[i] = push(s.found[i], Hit{row, score}); len(s.found[i]) == cap(s.found[i]) {
					s.bars[i] = s.found[i][0].Score
				}
			}
		}
	}
}
