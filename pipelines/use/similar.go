package use

import (
	"context"
	"slices"

	"github.com/walkbeam/walkbeam/internal/progress"
	"github.com/walkbeam/walkbeam/io/fault"
	"github.com/walkbeam/walkbeam/io/output"
	"github.com/walkbeam/walkbeam/io/resulttable"
	"github.com/walkbeam/walkbeam/model/matrix"
	"github.com/walkbeam/walkbeam/model/nearest"
)

// SearchParams says whose nearest rows to find.
type SearchParams struct {
	IDs   []string `json:"ids"`   // By default every row; see [Nodes.Rows].
	For   string   `json:"for"`   // In place of IDs, every row of this node type.
	Among string   `json:"among"` // The node type of the answers; by default any.
	K     int      `json:"k"`     // Answers for each row. Required.
}

// Similar gives the nearest other rows by cosine, in the columns id, neighbor, rank and score. A zero
// vector has no neighbours, and is nobody's.
func (e *Table) Similar(ctx context.Context, s SearchParams) (*Answer, error) {
	parts, err := e.search(ctx, s, nil)
	return &Answer{Name: output.Neighbors, Parts: parts, source: e, command: "similar", settings: s}, err
}

// search is [Table.Similar] without the pairs of rows for which skip, if it is not nil, is true.
func (e *Table) search(ctx context.Context, s SearchParams, skip func(row, other int32) bool) (resulttable.Parts, error) {
	index, err := e.index(s.Among, s.K)
	if err != nil {
		return nil, err
	}
	asked, err := e.asked(s)
	if err != nil {
		return nil, err
	}
	all := len(asked)
	if asked = slices.DeleteFunc(asked, e.isZero); len(asked) < all {
		progress.Notice(ctx, "rows with the zero vector, which is near nothing: %d", all-len(asked))
	}
	if len(s.IDs) == 0 {
		progress.Begin(ctx, "Searching", int64(len(asked)), "rows")
	}
	return inBatches(asked, index.Batch(asked, s.K), func(rows []int32) (resulttable.Table, error) {
		found, err := index.Others(ctx, rows, s.K, func(i int, other int32) bool { return skip != nil && skip(rows[i], other) })
		var repeated []int32
		for i, hits := range found {
			for range hits {
				repeated = append(repeated, rows[i])
			}
		}
		return append(resulttable.Nodes("id", e.IDs, repeated), e.ranked("neighbor", found...)...), err
	}), nil
}

func (e *Table) index(among string, k int) (*nearest.Index, error) {
	if err := atLeast("k", k, 1); err != nil {
		return nil, err
	}
	rows, err := e.ofType(among)
	return nearest.New(e.Matrix, rows, matrix.Dot), err
}

func (e *Table) asked(s SearchParams) ([]int32, error) {
	switch {
	case len(s.IDs) == 0:
		return e.ofType(s.For)
	case s.For != "":
		return nil, fault.Usage.Errorf("give ids or --for, not both; an id takes its type as in %s:%s", s.For, s.IDs[0])
	}
	return e.Rows(s.IDs...)
}

// ranked returns lists of hits, one after another, as the columns name, rank and score.
func (e *Table) ranked(name string, lists ...[]nearest.Hit) resulttable.Table {
	var rows, ranks []int32
	var scores []float32
	for _, hits := range lists {
		for i, hit := range hits {
			rows, ranks, scores = append(rows, hit.Row), append(ranks, int32(i+1)), append(scores, hit.Score)
		}
	}
	return append(resulttable.Nodes(name, e.IDs, rows), resulttable.Ints("rank", ranks), resulttable.Floats("score", scores))
}

// Analogy asks: A is to B as C is to what?
type Analogy struct {
	A     string `json:"a"`
	B     string `json:"b"`
	C     string `json:"c"`
	Among string `json:"among"` // The node type of the answers; by default any.
	K     int    `json:"k"`     // How many answers. Required.
}

// Analogy gives the other rows nearest to B - A + C, in the columns id, rank and score.
func (e *Table) Analogy(ctx context.Context, q Analogy) (*Answer, error) {
	index, err := e.index(q.Among, q.K)
	if err != nil {
		return nil, err
	}
	rows, err := e.Rows(q.A, q.B, q.C)
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(rows, e.isZero); i >= 0 {
		return nil, fault.BadData.Errorf("%s has the zero vector, since it had no edge to learn from", quote(e.IDs.Text(int(rows[i]))))
	}
	hits, err := index.Analogy(ctx, rows[0], rows[1], rows[2], q.K)
	return &Answer{Name: output.Predictions, Parts: e.ranked("id", hits).Whole(), source: e, command: "analogy", settings: q}, err
}
