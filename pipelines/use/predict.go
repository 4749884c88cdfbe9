package use

import (
	"cmp"
	"context"
	"slices"

	"github.com/walkbeam/walkbeam/internal/parallel"
	"github.com/walkbeam/walkbeam/internal/progress"
	"github.com/walkbeam/walkbeam/io/edgetable"
	"github.com/walkbeam/walkbeam/io/fault"
	"github.com/walkbeam/walkbeam/io/output"
	"github.com/walkbeam/walkbeam/io/resulttable"
	"github.com/walkbeam/walkbeam/io/table"
	"github.com/walkbeam/walkbeam/model/classify"
	"github.com/walkbeam/walkbeam/model/ids"
	"github.com/walkbeam/walkbeam/model/links"
	"github.com/walkbeam/walkbeam/model/matrix"
)

// partRows is the size of a part of a table that has about one row for each that is asked about.
const partRows = 1 << 18

func (e *Table) predictions(parts resulttable.Parts, settings any, read ...[]int32) *Answer {
	return &Answer{Name: output.Predictions, Parts: parts, source: e, command: "predict", settings: settings, read: read}
}

// PredictLinks gives likely new links: the table of [Table.Similar] without the pairs that exclude has.
// Beside the vectors and those edges, it holds only one part of the table at a time.
func (e *Table) PredictLinks(ctx context.Context, s SearchParams, exclude Edges) (*Answer, error) {
	if len(exclude.Paths) == 0 {
		progress.Notice(ctx, "without --exclude, links that exist already are predicted too")
		parts, err := e.search(ctx, s, nil)
		return e.predictions(parts, s), err
	}
	exclude.Read.Weight = cmp.Or(exclude.Read.Weight, edgetable.NoWeight) // A pair that is listed is known.
	g, rows, err := e.graph(ctx, exclude)
	if err != nil {
		return nil, err
	}
	nodes := slices.Repeat([]int32{ids.Absent}, e.Matrix.Rows())
	for node, row := range rows {
		if row != ids.Absent {
			nodes[row] = int32(node)
		}
	}
	parts, err := e.search(ctx, s, func(row, other int32) bool {
		p := links.Pair{Src: nodes[row], Dst: nodes[other]}
		if p.Src == ids.Absent || p.Dst == ids.Absent {
			return false
		}
		if g.Directed && (e.types == nil || e.types[row] == e.types[other]) { // Then the way back would be a new link.
			_, known := g.Arc(p.Src, p.Dst)
			return known
		}
		return links.Linked(g.Graph, p)
	})
	degrees := make([]int32, g.Nodes())
	for node := range degrees {
		degrees[node] = int32(len(g.From(int32(node))))
	}
	return e.predictions(parts, s, rows, degrees, g.Neighbors), err
}

// ScorePairs gives the cosine of each pair of a table, in its order, in the columns id, neighbor and score.
// A pair with an unknown id is a bad row.
func (e *Table) ScorePairs(ctx context.Context, pairs Edges) (*Answer, error) {
	pairs.Read.Weight = edgetable.NoWeight
	pairs, named := e.likeInput(pairs)
	chunks, err := pairs.rows(ctx, named)
	if err != nil {
		return nil, err
	}
	all := flatten(chunks)
	src, dst, err := e.ends(all)
	if err != nil {
		return nil, err
	}
	scorable := slices.DeleteFunc(matrix.Every(len(src)), func(i int32) bool { return src[i] == ids.Absent || dst[i] == ids.Absent })
	if skipped := len(src) - len(scorable); skipped > 0 {
		column, at := all.Src, slices.Index(src, ids.Absent)
		if at < 0 {
			column, at = all.Dst, slices.Index(dst, ids.Absent)
		}
		unknown := table.BadRows{Count: int64(skipped), Last: pairs.Paths[0] + ": " + e.unknown(column.Text(at)).Error()}
		if err := chunks.Bad.Add(unknown, pairs.Read.MaxBadRows); err != nil {
			return nil, err
		}
		progress.Notice(ctx, "pairs skipped for an unknown id: %d", skipped)
	}
	return e.predictions(inBatches(scorable, partRows, func(batch []int32) (resulttable.Table, error) {
		from, to, scores := make([]int32, len(batch)), make([]int32, len(batch)), make([]float32, len(batch))
		err := parallel.Ranges(ctx, len(batch), 1024, func(_, first, end int) {
			for i := first; i < end; i++ {
				from[i], to[i] = src[batch[i]], dst[batch[i]]
				scores[i] = matrix.Cosine(e.Matrix.Row(int(from[i])), e.Matrix.Row(int(to[i])))
			}
		})
		return slices.Concat(resulttable.Nodes("id", e.IDs, from), resulttable.Nodes("neighbor", e.IDs, to),
			resulttable.Table{resulttable.Floats("score", scores)}), err
	}), map[string]bool{"pairs": true}, src, dst), nil
}

// Logistic is the classifier that can give a row several labels.
const Logistic classify.Method = "logistic"

// LabelParams configures [Table.PredictLabels].
type LabelParams struct {
	Labels     string          `json:"-"`          // A table with the columns id and label. Required.
	IDs        []string        `json:"ids"`        // By default every row that has no label.
	For        string          `json:"for"`        // In place of IDs, such rows of this node type.
	Classifier classify.Method `json:"classifier"` // By default rbf for graphs, and otherwise logistic.
	Seed       uint64          `json:"seed"`
}

// PredictLabels learns from the labelled rows, and gives others theirs in the columns id, label and score.
// Each gets its likeliest label and, if an id can have several, every other that is more likely than not.
// A zero vector gets none.
func (e *Table) PredictLabels(ctx context.Context, l LabelParams) (*Answer, error) {
	asked, err := e.asked(SearchParams{IDs: l.IDs, For: l.For})
	if err != nil {
		return nil, err
	}
	labels, err := e.readLabels(ctx, l.Labels)
	if err != nil {
		return nil, err
	}
	labelled, informative := make([]bool, e.Matrix.Rows()), []int32{}
	for i, row := range labels.Rows {
		if row != ids.Absent {
			labelled[row], informative = true, append(informative, int32(i))
		}
	}
	asked = slices.DeleteFunc(asked, func(row int32) bool { return e.isZero(row) || labelled[row] && len(l.IDs) == 0 })
	if len(asked) == 0 {
		progress.Notice(ctx, "there is nothing to predict: each row has a label or the zero vector")
	}
	if l.Classifier == "" {
		if l.Classifier = Logistic; e.ofGraphs() {
			l.Classifier = classify.RBF
		}
	}
	labels.Labelled = labels.Pick(informative)
	labels.Vectors = e.Matrix
	progress.Begin(ctx, "Learning the labels", 0, "")
	guess, err := labels.learn(ctx, l.Classifier, l.Seed)
	if err != nil {
		return nil, err
	}
	parts := inBatches(asked, partRows, func(batch []int32) (resulttable.Table, error) {
		guesses := make([][]classify.Guess, len(batch))
		err := parallel.Ranges(ctx, len(batch), 256, func(_, from, to int) {
			copy(guesses[from:to], guess(e.Matrix.Take(batch[from:to], matrix.Matrix{})))
		})
		var rows, classes []int32
		var scores []float32
		for i, own := range guesses {
			for _, g := range own {
				rows, classes, scores = append(rows, batch[i]), append(classes, g.Class), append(scores, g.Score)
			}
		}
		return slices.Concat(resulttable.Nodes("id", e.IDs, rows), resulttable.Nodes("label", labels.names, classes),
			resulttable.Table{resulttable.Floats("score", scores)}), err
	})
	names := labels.names.AsStrings()
	return e.predictions(parts, l, append(slices.Clone(labels.Labels), labels.Rows, []int32(string(names.Bytes)))...), nil
}

// learn returns what gives each of some vectors its labels.
func (l *labelling) learn(ctx context.Context, method classify.Method, seed uint64) (func(matrix.Matrix) [][]classify.Guess, error) {
	if method != Logistic {
		examples, err := l.asClasses(ctx, method, seed)
		if fault.KindOf(err) == fault.Usage {
			return nil, fault.Usage.Errorf("classifier must be logistic, rbf, linear or network, not %q", method)
		} else if err != nil {
			return nil, err
		}
		guess, err := examples.FitClasses(ctx, method, seed)
		return func(x matrix.Matrix) [][]classify.Guess { return slices.Collect(slices.Chunk(guess(x), 1)) }, err
	}
	if err := l.learnable(); err != nil {
		return nil, err
	}
	model, err := l.Sample(classify.MostTraining, seed).Fit(ctx)
	return func(x matrix.Matrix) [][]classify.Guess { return model.Guess(x, l.several != "") }, err
}
