package main

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/walkbeam/walkbeam/io/output"
	"github.com/walkbeam/walkbeam/model/ids"
)

type countRow[ID any] struct {
	ID          ID      `parquet:"id"`
	Pattern     string  `parquet:"pattern"`
	Count       int64   `parquet:"count"`
	Probability float64 `parquet:"probability"`
}

// counts returns the table as a general Parquet reader sees it, by the id and the pattern, as in "g1 1-2-1".
func (p *published) counts() map[string]countRow[string] {
	p.t.Helper()
	if p.Graphs.IDType == ids.String {
		return readCounts[string](p.t, p.dir)
	}
	return readCounts[int64](p.t, p.dir)
}

func readCounts[ID any](t *testing.T, dir string) map[string]countRow[string] {
	t.Helper()
	files, err := filepath.Glob(filepath.Join(dir, output.Counts, "*.parquet"))
	must(t, err)
	all := map[string]countRow[string]{}
	for _, file := range files {
		rows, err := parquet.ReadFile[countRow[ID]](file)
		must(t, err)
		for _, row := range rows {
			key := fmt.Sprint(row.ID, " ", row.Pattern)
			if _, repeated := all[key]; repeated {
				t.Fatalf("%s has two rows", key)
			}
			all[key] = countRow[string]{fmt.Sprint(row.ID), row.Pattern, row.Count, row.Probability}
		}
	}
	return all
}

// expectChances checks a table that was enumerated.
func (p *published) expectChances(want map[string]float64) {
	p.t.Helper()
	got := p.counts()
	for key, chance := range want {
		if row := got[key]; math.Abs(row.Probability-chance) > 1e-12 || math.Abs(float64(row.Count)-chance*float64(p.Graphs.Samples)) > 0.501 {
			p.t.Errorf("%s has %+v, want a probability of %g", key, row, chance)
		}
	}
	if len(got) != len(want) {
		p.t.Errorf("the rows are %v, want only %v", got, want)
	}
}

// rowsFile writes rows such as "a,b; b,c" as a file.
func rowsFile(t *testing.T, name, rows string) string {
	t.Helper()
	return file(t, name, strings.ReplaceAll(rows, "; ", "\n")+"\n")
}

func TestCountTakesBothPartsOfADisconnectedGraph(t *testing.T) {
	p := publish(t, "count", csv(t, "a,b; b,c; c,a; x,y"), "--anon-length", "3")
	p.expectChances(map[string]float64{"1 1-2-1": 0.7, "1 1-2-3": 0.3})
	if want := (output.Counting{Patterns: 5, Samples: 1602, Enumerated: 1}); *p.Graphs.Counting != want || !strings.Contains(p.stderr, "one graph") {
		t.Errorf("the manifest has %+v, and the notices are %q", p.Graphs.Counting, p.stderr)
	}
	publish(t, "count", csv(t, "a,b,0"), "--anon-length", "3").expectChances(map[string]float64{"1 1-1-1": 1})
}

func TestWalkerStaysAtADeadEnd(t *testing.T) {
	publish(t, "count", csv(t, "a,b,1; a,c,3; c,a,2"), "--anon-length", "3", "--directed").expectChances(map[string]float64{
		"1 1-1-1": 1.0 / 3, "1 1-2-2": 0.25 / 3, "1 1-2-1": 1.5 / 3, "1 1-2-3": 0.25 / 3,
	})
}

const fourShapes = "graph,src,dst; g1,a,b; g1,b,c; g1,c,a; g2,a,b; g2,b,c; g3,7,8; g3,8,9; g4,a,a; g4,a,b"

func TestAnonFollowsShapeAndNotNames(t *testing.T) {
	p := publish(t, "embed-graphs", rowsFile(t, "edges.csv", fourShapes), "--anon-length", "3")
	want := map[string][]float32{
		"g1": {0, 0, 0.5, 0, 0.5}, "g2": {0, 0, 2.0 / 3, 0, 1.0 / 3}, "g3": {0, 0, 2.0 / 3, 0, 1.0 / 3}, "g4": {0.125, 0.125, 0.5, 0.25, 0},
	}
	if got := p.vectors(); !reflect.DeepEqual(got, want) || p.Nodes != 11 || p.Edges != 9 || p.Graphs.Count != 4 {
		t.Errorf("got %v from %d nodes and %d edges", got, p.Nodes, p.Edges)
	}
	roots := publish(t, "embed-graphs", rowsFile(t, "edges.csv", fourShapes), "--anon-length", "3", "--sqrt").vectors()
	if got := roots["g4"]; got[3] != 0.5 {
		t.Errorf("the square roots are %v", got)
	}
}

// cliques returns the rows of complete graphs, each with its number of nodes as its id.
func cliques(sizes ...int) string {
	rows := []string{"graph,src,dst"}
	for _, size := range sizes {
		for a := range size {
			for b := range a {
				rows = append(rows, fmt.Sprintf("%d,%d,%d", size, a, b))
			}
		}
	}
	return strings.Join(rows, "; ")
}

func TestSampledCountsAreWithinEpsilon(t *testing.T) {
	p := publish(t, "count", rowsFile(t, "edges.csv", cliques(3, 12)), "--epsilon", "0.05")
	if want := (output.Counting{Patterns: 877, Samples: 489_997, Enumerated: 1, Sampled: 1}); *p.Graphs.Counting != want {
		t.Errorf("the manifest has %+v", p.Graphs.Counting)
	}
	// In a clique of 12, a pattern with k nodes is 11!/(12-k)! of the 11^6 walks from a node.
	walks, off, seen := int64(0), 0.0, 0.0
	for _, row := range p.counts() {
		if row.ID == "12" {
			want := math.Pow(11, -6)
			for k := 2; strings.Contains(row.Pattern, fmt.Sprint(k)); k++ {
				want *= float64(13 - k)
			}
			walks, off, seen = walks+row.Count, off+math.Abs(row.Probability-want), seen+want
		}
	}
	if off += 1 - seen; walks != p.Graphs.Samples || !(off < 0.05) {
		t.Errorf("%d walks are off by %g", walks, off)
	}
}

func TestStoredCountsGiveTheSameVectors(t *testing.T) {
	edges := rowsFile(t, "edges.csv", cliques(2, 3, 4, 9, 10))
	counted := publish(t, "count", edges, "--anon-length", "6")
	want := publish(t, "embed-graphs", edges, "--anon-length", "6", "--sqrt").vectors()

	// As another tool would leave them: a graph's rows in several files.
	var halves [2][]countRow[string]
	for _, row := range counted.counts() {
		half := &halves[(len(halves[0])+len(halves[1]))%2]
		*half = append(*half, row)
	}
	moved := t.TempDir()
	parquetIn(t, moved, "a.parquet", halves[0])
	parquetIn(t, moved, "b.parquet", halves[1])
	for _, input := range []string{counted.dir, filepath.Join(counted.dir, output.Counts), moved} {
		expectSameVectors(t, want, publish(t, "embed-graphs", input, "--sqrt").vectors())
	}

	refuse(t, 64, []string{"embed-graphs", counted.dir, "--anon-length", "5"}, "counts does not use --anon-length")
	refuse(t, 64, []string{"embed-graphs", counted.dir, "--method", "mean"}, "only --method anon")
	refuse(t, 65, []string{"embed-graphs", counted.dir, moved}, "repeat the id and pattern")
	must(t, os.Remove(filepath.Join(counted.dir, output.SuccessName)))
	refuse(t, 66, []string{"embed-graphs", counted.dir}, "unfinished")
	for row, cause := range map[countRow[string]]string{
		{"g", "1-3", 1, 1}: "not a pattern", {"g", "1-2", 1, 1}: "other patterns have 6", {"g", "1-2-1-2-1-2", 1, -1}: "from 0 to 1",
		{"", "1-2-1-2-1-2", 1, 1}: "the id is empty",
	} {
		parquetIn(t, moved, "c.parquet", []countRow[string]{row})
		refuse(t, 65, []string{"embed-graphs", moved}, "c.parquet, row 1", cause)
	}
}

func TestCountRefusesWhatCannotFit(t *testing.T) {
	missing := filepath.Join(t.TempDir(), "never-read.csv")
	refuse(t, 64, []string{"count", missing, "--anon-length", "30"}, "from 2 to 10")
	refuse(t, 64, []string{"embed-graphs", missing, "--method", "awe", "--anon-length", "11"}, "from 2 to 10")
	refuse(t, 64, []string{"count", missing, "--epsilon", "1e-9"}, "the limit is")
	refuse(t, 64, []string{"count", missing, "--delta", "1"}, "between 0 and 1")
}
