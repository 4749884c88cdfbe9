package edgegraph

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"testing"

	"github.com/walkbeam/walkbeam/io/edgetable"
	"github.com/walkbeam/walkbeam/io/stagefile"
	"github.com/walkbeam/walkbeam/model/graph"
	"github.com/walkbeam/walkbeam/model/ids"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// randomRows stores files of rows with repeats, loops and zero weights. Some files have strings, weights or mutual rows.
func randomRows(t *testing.T, seed uint64) Stored {
	rng, dir, stored := rand.New(rand.NewPCG(seed, 1)), t.TempDir(), Stored{Source: "rows"}
	nodes, hasStrings, hasWeights := 1+rng.Int64N(9000), rng.IntN(2) == 0, rng.IntN(2) == 0
	for file := range 1 + rng.IntN(5) {
		var rows edgetable.Rows
		weighted, mutual := hasWeights && rng.IntN(3) > 0, rng.IntN(3) == 0
		for range 1 + rng.IntN(60_000) {
			rows.Src.Ints, rows.Dst.Ints = append(rows.Src.Ints, rng.Int64N(nodes)-50), append(rows.Dst.Ints, rng.Int64N(nodes/50+1))
			if rows.Keys.Ints = append(rows.Keys.Ints, rng.Int64N(3)); weighted {
				rows.Weights = append(rows.Weights, float64(rng.IntN(4))/10)
			}
			if mutual {
				rows.Mutual = append(rows.Mutual, rng.IntN(2) == 0)
			}
		}
		if hasStrings && rng.IntN(2) == 0 {
			rows.Src = rows.Src.AsStrings()
		}
		rows.Nodes = ids.Column{Ints: []int64{int64(-100 - file)}}
		stored.Edges, stored.Nodes = append(stored.Edges, filepath.Join(dir, fmt.Sprint(file))), append(stored.Nodes, filepath.Join(dir, fmt.Sprint("n", file)))
		must(t, errors.Join(stagefile.WriteEdges(t.Context(), stored.Edges[file], rows), stagefile.WriteNodes(t.Context(), stored.Nodes[file], rows.Nodes)))
		stored.Add(ExtentOf(rows))
	}
	return stored
}

func TestOutsideMemoryGivesTheGraphOfAllRowsAtOnce(t *testing.T) {
	for seed := range uint64(24) {
		stored := randomRows(t, seed)
		rows, release, err := stored.Open(t.Context())
		must(t, err)
		params := graph.Params{Directed: seed%2 == 0, Repeats: []graph.Repeats{"", graph.Sum, graph.Max}[seed%3]}
		want, wantFacts, err := Build(t.Context(), rows, params)
		must(t, err)
		outside := &Outside{Dir: t.TempDir(), Room: 14 << 20}
		got, facts, err := outside.Build(t.Context(), stored, params)
		if must(t, err); got.Digest() != want.Digest() || facts != wantFacts || outside.Size.Bytes() != SizeOf(want).Bytes() {
			t.Errorf("seed %d: another graph, with %+v for %+v", seed, facts, wantFacts)
		}

		wantTriples, wantFacts, err := BuildTriples(t.Context(), rows)
		must(t, err)
		gotTriples, facts, err := outside.BuildTriples(t.Context(), stored)
		if must(t, err); gotTriples.Digest() != wantTriples.Digest() || facts != wantFacts {
			t.Errorf("seed %d: other triples, with %+v for %+v", seed, facts, wantFacts)
		}
		release()
	}
}

func TestAGraphThatDoesNotFitSaysWhatWould(t *testing.T) {
	stored, outside := randomRows(t, 1), &Outside{Dir: t.TempDir(), Room: 8 << 20}
	if _, _, err := outside.Build(t.Context(), stored, graph.Params{}); !errors.Is(err, ErrNoRoom) {
		t.Fatalf("the error is %v", err)
	}
	outside.Room = outside.Size.Building()
	_, _, err := outside.Build(t.Context(), stored, graph.Params{})
	must(t, err)
}
