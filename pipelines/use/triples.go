package use

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/walkbeam/walkbeam/internal/progress"
	"github.com/walkbeam/walkbeam/io/edgetable"
	"github.com/walkbeam/walkbeam/io/fault"
	"github.com/walkbeam/walkbeam/io/output"
	"github.com/walkbeam/walkbeam/io/storage"
	"github.com/walkbeam/walkbeam/model/ids"
	"github.com/walkbeam/walkbeam/model/matrix"
	"github.com/walkbeam/walkbeam/model/nearest"
	"github.com/walkbeam/walkbeam/model/ranking"
	"github.com/walkbeam/walkbeam/model/triples"
	"github.com/walkbeam/walkbeam/pipelines/gate"
)

// translation is the entities and the relations of a knowledge graph.
type translation struct {
	ranking.Model
	entities, relations *Table
}

func (e *Table) translation(ctx context.Context) (*translation, error) {
	if e.Manifest == nil || len(e.Manifest.Table(e.home, output.Relations)) == 0 {
		return nil, fault.NoInput.Errorf("%s has no %s/ beside it; embed --method transe writes one", e.Name, output.Relations)
	}
	relations, err := Open(ctx, storage.Join(e.home, output.Relations))
	if err != nil {
		return nil, err
	}
	if relations.Matrix.Dim != e.Matrix.Dim || e.Manifest.Norm != 1 && e.Manifest.Norm != 2 {
		return nil, fault.BadData.Errorf("%s: the entities, the relations and the norm do not belong together", e.home)
	}
	return &translation{ranking.Model{Entities: e.Matrix, Relations: relations.Matrix, Norm: e.Manifest.Norm}, e, relations}, nil
}

// known reads triples. Each path is read by itself, since each may have a layout of its own.
func (t *translation) known(ctx context.Context, paths []string, options edgetable.Options) (lists [][]triples.Triple, err error) {
	for _, path := range paths {
		facts, _, err := t.entities.triples(ctx, t.relations, Edges{Paths: []string{path}, Read: options})
		if err != nil {
			return nil, err
		}
		lists = append(lists, facts)
	}
	return lists, nil
}

// TripleTest configures [Table.EvalTriples].
type TripleTest struct {
	Test  string   // A table of triples. Required.
	Known []string // Tables of the other true triples, usually those for training and validation.
	Read  edgetable.Options
	Min   gate.Minimums
}

// tripleSplits is how many interleaved parts of the test set show the spread of a score.
const tripleSplits = 5

// EvalTriples ranks the head and the tail of each test triple among all entities. It gives mrr, mean_rank,
// hits@1, hits@3 and hits@10 with the test and known triples filtered out, and the same under raw without.
// A triple with an entity or relation that the table lacks is a miss.
func (e *Table) EvalTriples(ctx context.Context, t TripleTest) (*Evaluation, error) {
	if err := t.Min.Validate("mrr", "hits@1", "hits@3", "hits@10", "raw.mrr", "raw.hits@1", "raw.hits@3", "raw.hits@10"); err != nil {
		return nil, err
	}
	model, err := e.translation(ctx)
	if err != nil {
		return nil, err
	}
	test, rows, err := e.triples(ctx, model.relations, Edges{Paths: []string{t.Test}, Read: t.Read})
	if err != nil {
		return nil, err
	}
	lists, err := model.known(ctx, t.Known, t.Read)
	if err != nil {
		return nil, err
	} else if len(lists) == 0 {
		progress.Notice(ctx, "without --known only the test triples are filtered out, which lowers the scores")
	}
	known, err := ranking.NewKnown(ctx, append(lists, test)...)
	if err != nil {
		return nil, err
	}
	progress.Begin(ctx, "Ranking", 2*int64(len(test)), "questions")
	result, err := ranking.Rank(ctx, model.Model, test, known)
	if err != nil {
		return nil, err
	}
	entities := e.Matrix.Rows()
	filtered, raw := ranking.Popularity(entities, test, known)
	scores := rankScores("", result.FilteredRanks, filtered, entities)
	scores = append(scores, rankScores("raw.", result.RawRanks, raw, entities)...)
	figures := map[string]any{"splits": min(tripleSplits, len(test)), "triples": len(test), "unseen_triples": result.Misses}
	figures["unseen_entities"], figures["unseen_relations"] = countUnseen(test, rows)
	return (&Evaluation{scores, "popularity within the relation", figures}).gated(t.Min)
}

func rankScores(prefix string, ranks, trivial []float64, entities int) []Score {
	add := func(all *samples, ranks []float64) {
		s, b := ranking.Summarize(ranks, entities), ranking.Summarize(trivial, entities)
		all.add(prefix+"mrr", s.MRR, b.MRR)
		all.add(prefix+"mean_rank", s.MeanRank, b.MeanRank)
		all.add(prefix+"hits@1", s.Hits1, b.Hits1)
		all.add(prefix+"hits@3", s.Hits3, b.Hits3)
		all.add(prefix+"hits@10", s.Hits10, b.Hits10)
	}
	var whole, split samples
	add(&whole, ranks)
	parts := make([][]float64, min(tripleSplits, len(ranks)/2))
	for i, rank := range ranks {
		parts[i/2%len(parts)] = append(parts[i/2%len(parts)], rank)
	}
	for _, part := range parts {
		add(&split, part)
	}
	scores := whole.scores()
	for i, s := range split.scores() {
		scores[i].Spread = s.Spread
	}
	return scores
}

// countUnseen counts the distinct entities and relations of rows that have no vector.
func countUnseen(facts []triples.Triple, rows edgetable.Rows) (entities, relations int) {
	newEntities, newRelations := map[string]bool{}, map[string]bool{}
	for i, fact := range facts {
		if fact.Head == ids.Absent {
			newEntities[rows.Src.Text(i)] = true
		}
		if fact.Tail == ids.Absent {
			newEntities[rows.Dst.Text(i)] = true
		}
		if fact.Relation == ids.Absent {
			newRelations[rows.Keys.Text(i)] = true
		}
	}
	return len(newEntities), len(newRelations)
}

// Gap is a triple that lacks its head or its tail.
type Gap struct {
	Head     string `json:"head"`
	Relation string `json:"relation"` // Required.
	Tail     string `json:"tail"`
	Among    string `json:"among"` // The node type of the answers; by default any.
	K        int    `json:"k"`     // How many answers. Required.

	Exclude Edges `json:"-"` // Known triples, whose answers are left out.
}

// PredictEnd gives the entities that best fill a gap, in the columns id, rank and score. The score is
// minus the distance |head + relation - tail|.
func (e *Table) PredictEnd(ctx context.Context, gap Gap) (*Answer, error) {
	if (gap.Head == "") == (gap.Tail == "") || gap.Relation == "" {
		return nil, fault.Usage.Errorf("give --via and either --head or --tail")
	}
	model, err := e.translation(ctx)
	if err != nil {
		return nil, err
	}
	candidates, typeErr := e.ofType(gap.Among)
	given, idErr := e.Rows(gap.Head + gap.Tail)
	relation, relationErr := model.relations.Rows(gap.Relation)
	if err := cmp.Or(atLeast("k", gap.K, 1), typeErr, idErr, relationErr); err != nil {
		return nil, err
	}
	lists, err := model.known(ctx, gap.Exclude.Paths, gap.Exclude.Read)
	if err != nil {
		return nil, err
	}
	var taken []int32
	for _, fact := range slices.Concat(lists...) {
		if gap.Head == "" {
			fact = fact.Reversed()
		}
		if fact.Head == given[0] && fact.Relation == relation[0] {
			taken = append(taken, fact.Tail)
		}
	}
	slices.Sort(taken)

	point := e.Matrix.Take(given, matrix.Matrix{})
	for i, step := range model.Relations.Row(int(relation[0])) {
		if gap.Head == "" {
			step = -step
		}
		point.Values[i] += step
	}
	found, err := nearest.New(e.Matrix, candidates, model.Measure()).Find(ctx, point, gap.K, func(_ int, row int32) bool {
		_, known := slices.BinarySearch(taken, row)
		return known
	})
	for i := 0; model.Norm == 2 && i < len(found[0]); i++ {
		found[0][i].Score = -float32(math.Sqrt(float64(-found[0][i].Score)))
	}
	return e.predictions(e.ranked("id", found[0]).Whole(), gap, taken), err
}
