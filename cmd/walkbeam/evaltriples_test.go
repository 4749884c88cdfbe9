package main

import (
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/walkbeam/walkbeam/io/output"
	"github.com/walkbeam/walkbeam/io/storage"
	"github.com/walkbeam/walkbeam/io/vectortable"
	"github.com/walkbeam/walkbeam/model/ids"
	"github.com/walkbeam/walkbeam/model/matrix"
)

func factsFile(t *testing.T, rows string) string {
	t.Helper()
	return file(t, "facts.csv", "head,relation,tail\n"+strings.ReplaceAll(rows, "; ", "\n")+"\n")
}

// onALine writes an output of TransE in one dimension: the entities a, b and so on at the given places,
// and the relation next.
func onALine(t *testing.T, next float32, places ...float32) string {
	t.Helper()
	dir, m := t.TempDir(), output.Manifest{Format: output.FormatVersion, Space: "by hand", Norm: 2}
	add := func(table string, names []string, values ...float32) {
		vectors, path := matrix.New(len(values), 1), table+"/part.parquet"
		for i, value := range values {
			vectors.Row(i)[0] = value
		}
		must(t, vectortable.Write(t.Context(), filepath.Join(dir, path), ids.Strings(names...), vectors))
		info, err := os.Stat(filepath.Join(dir, path))
		must(t, err)
		m.Files = append(m.Files, storage.Entry{Path: path, Bytes: info.Size()})
	}
	add(output.Embeddings, strings.Split("abcde"[:len(places)], ""), places...)
	add(output.Relations, []string{"next"}, next)
	encoded, err := json.Marshal(m)
	must(t, err)
	fileIn(t, dir, output.ManifestName, string(encoded))
	fileIn(t, dir, output.SuccessName, "")
	return dir
}

func TestTiedAnswersTakeTheMeanRank(t *testing.T) {
	for _, rows := range []string{"a,next,e", "c,next,a"} {
		got := asked[evalScores](t, "eval", "triples", onALine(t, 1, 2, 2, 2, 2, 2), "--test", factsFile(t, rows))
		if got.MeanRank != 3 || got.MRR != 1.0/3 || got.Hits1 != 0 || got.Baseline.MeanRank != 3 {
			t.Errorf("%s: %+v", rows, got)
		}
	}
	try(t, "eval", "triples", onALine(t, 1, 2, float32(math.NaN())), "--test", factsFile(t, "a,next,b")).expect(t, 65, `"b"`, "finite")
}

func TestKnownTriplesAreFilteredOut(t *testing.T) {
	dir, known := onALine(t, 10, 0, 10, 13, 30), factsFile(t, "a,next,b")
	args := []string{"eval", "triples", dir, "--test", factsFile(t, "a,next,c"), "--known", known}
	if got := asked[evalScores](t, args...); got.MRR != 1 || got.Raw.MRR != 0.75 {
		t.Errorf("filtered %g and raw %g", got.MRR, got.Raw.MRR)
	}
	try(t, append(args, "--min", "raw.mrr=0.8")...).expect(t, 3, "raw.mrr is 0.75")

	for flags, want := range map[string][]answerRow[string]{
		"--head a":                    {{ID: "b", Rank: 1, Score: 0}, {ID: "c", Rank: 2, Score: -3}},
		"--head a --exclude " + known: {{ID: "c", Rank: 1, Score: -3}, {ID: "a", Rank: 2, Score: -10}},
		"--tail d":                    {{ID: "c", Rank: 1, Score: -7}, {ID: "b", Rank: 2, Score: -10}},
	} {
		got := asked[answerRows[string]](t, append([]string{"predict", dir, "--via", "next", "-k", "2"}, strings.Fields(flags)...)...)
		if !slices.Equal(got.Predictions, want) {
			t.Errorf("%s: %v", flags, got.Predictions)
		}
	}
	try(t, "predict", dir, "--head", "a", "--via", "nxt").expect(t, 65, `did you mean "next"?`)
}

func TestTriplesUnseenInTrainingAreMisses(t *testing.T) {
	out := publish(t, "embed", factsFile(t, "a,likes,b; b,likes,c"), "--method", "transe")
	seen := asked[evalScores](t, "eval", "triples", out.dir, "--test", factsFile(t, "a,likes,c"))
	got := asked[evalScores](t, "eval", "triples", out.dir, "--test", factsFile(t, "a,likes,c; a,likes,z; a,owns,b"))
	if math.Abs(got.MRR-seen.MRR/3) > 1e-12 || got.UnseenEntities != 1 || got.UnseenRelations != 1 {
		t.Errorf("%+v, and alone the one triple has %g", got, seen.MRR)
	}
}

func TestTestTriplesUseTheTrainedNumbering(t *testing.T) {
	out := publish(t, "embed", factsFile(t, "a,p,b; b,q,c; c,q,p"), "--method", "transe")
	entities, relations := out.vectors(), out.table(output.Relations)
	distance := func(head, tail string) (sum float64) {
		for i, step := range relations["q"] {
			sum += math.Pow(math.Abs(float64(entities[head][i]+step-entities[tail][i])), float64(out.Norm))
		}
		return sum
	}
	want := 1.0
	for other := range entities {
		for _, rival := range []float64{distance("c", other), distance(other, "b")} {
			if rival < distance("c", "b") {
				want += 0.5
			}
		}
	}
	got := asked[evalScores](t, "eval", "triples", out.dir, "--test", factsFile(t, "c,q,b"))
	if len(entities) != 4 || len(relations) != 2 || got.Raw.MeanRank != want {
		t.Errorf("%d entities and %d relations give the mean rank %g, want %g", len(entities), len(relations), got.Raw.MeanRank, want)
	}
}
