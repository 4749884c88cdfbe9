package main

import (
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/walkbeam/walkbeam/io/output"
	"github.com/walkbeam/walkbeam/model/ids"
)

// shares is the chance of each next node.
type shares map[string]float64

// sample walks a tiny graph often enough to show its law.
func sample(t *testing.T, args ...string) *published {
	t.Helper()
	return publish(t, append([]string{"walk", "--walks", "10000", "--length", "4"}, args...)...)
}

// expectNext checks which nodes follow path, wherever in a walk it stands. A path that starts with
// "^" counts only at the start.
func (p *published) expectNext(path string, want shares) {
	p.t.Helper()
	before, counts, total := strings.Fields(path), shares{}, 0.0
	for _, walk := range p.walks() {
		walk = append([]string{"^"}, walk...)
		for i := len(before); i < len(walk); i++ {
			if slices.Equal(walk[i-len(before):i], before) {
				counts[walk[i]]++
				total++
			}
		}
	}
	// By Hoeffding's inequality, the right law strays further for one seed in a billion.
	tolerance := math.Sqrt(math.Log(2*float64(len(want))/1e-9) / (2 * total))
	if !slices.Equal(slices.Sorted(maps.Keys(counts)), slices.Sorted(maps.Keys(want))) || tolerance > 0.06 {
		p.t.Fatalf("after %q come %v, want the shares %v", path, counts, want)
	}
	for node, share := range want {
		if got := counts[node] / total; math.Abs(got-share) > tolerance {
			p.t.Errorf("after %q, %s has the share %.3f, want %.3f ± %.3f", path, node, got, share, tolerance)
		}
	}
}

func (p *published) expectZero(want ...string) {
	p.t.Helper()
	var got []string
	for id, vector := range p.vectors() {
		if !slices.ContainsFunc(vector, func(x float32) bool { return x != 0 }) {
			got = append(got, id)
		}
	}
	if slices.Sort(got); !slices.Equal(got, want) || p.ZeroVectors != int64(len(want)) {
		p.t.Errorf("%q have the zero vector and the manifest counts %d, want %q", got, p.ZeroVectors, want)
	}
}

func TestWeightZeroIsNoEdge(t *testing.T) {
	out := publish(t, "embed", csv(t, "a,b,0; a,c,1; d,e,0"), "--keep-walks")
	out.expectIDs(ids.String, "a", "b", "c", "d", "e")
	out.expectZero("b", "d", "e")
	if want := (output.Rows{Read: 3, Used: 1, ZeroWeight: 2}); out.Rows != want || out.Edges != 1 {
		t.Errorf("%d edges from rows %+v, want 1 from %+v", out.Edges, out.Rows, want)
	}
	for _, walk := range out.walks() {
		if len(walk) > 1 && strings.ContainsAny(strings.Join(walk, ""), "bde") {
			t.Fatalf("the walk %q uses an edge of weight zero", walk)
		}
	}
}

func TestBadWeightsStopTheRun(t *testing.T) {
	for _, rows := range []string{"a,b,1; b,c,-1", "a,b,1; b,c,NaN", "a,b,1; b,c,Inf", "a,b,1; b,c,1e999", "a,b,2; a,b,-1", "a,b,1; b,c,heavy"} {
		refuse(t, 65, []string{"embed", csv(t, rows)}, "edges.csv, line 3", `column "weight"`)
		publish(t, "embed", csv(t, rows), "--max-bad-rows", "1").expectIDs(ids.String, "a", "b")
	}
}

func TestHugeAndTinyWeights(t *testing.T) {
	input := csv(t, "a,b,1e308; a,c,1e308; x,y,1e-300; x,z,3e-300")
	out := sample(t, input)
	out.expectNext("a", shares{"b": 0.5, "c": 0.5})
	out.expectNext("x", shares{"y": 0.25, "z": 0.75})
	sample(t, input, "-p", "0.5", "-q", "2").expectNext("y x", shares{"y": 2 / 3.5, "z": 1.5 / 3.5})
	publish(t, "embed", input).expectZero()
	refuse(t, 65, []string{"embed", csv(t, "a,b,1e308; a,b,1e308")}, `"a", "b"`)
}

func TestRepeatedRows(t *testing.T) {
	sample(t, csv(t, "a,b; a,b; a,c")).expectNext("a", shares{"b": 0.5, "c": 0.5})
	sample(t, csv(t, "a,b; a,c"), csv(t, "a,b")).expectNext("a", shares{"b": 0.5, "c": 0.5})
	sample(t, csv(t, "a,b,1; a,b,2; a,c,1")).expectNext("a", shares{"b": 0.75, "c": 0.25})
	split := sample(t, csv(t, "a,b,1; a,c,1"), csv(t, "a,b,2"))
	split.expectNext("a", shares{"b": 0.75, "c": 0.25})
	if want := (output.Rows{Read: 3, Used: 2, Repeats: 1}); split.Rows != want {
		t.Errorf("rows are %+v, want %+v", split.Rows, want)
	}
}

func TestWhichColumnIsTheWeight(t *testing.T) {
	heavy, even := shares{"b": 0.9, "c": 0.1}, shares{"b": 0.5, "c": 0.5}
	stamped := file(t, "edges.csv", "src,dst,ts\na,b,9\na,c,1\n")
	sample(t, csv(t, "a,b,9; a,c,1")).expectNext("a", heavy)
	sample(t, csv(t, "a,b,9; a,c,1"), "--weight", "none").expectNext("a", even)
	sample(t, stamped, "--weight", "ts").expectNext("a", heavy)
	refuse(t, 65, []string{"walk", stamped, "--weight", "w"}, `no column "w"`)

	ignored := sample(t, stamped)
	if ignored.expectNext("a", even); !strings.Contains(ignored.stderr, `ignored: "ts"`) || ignored.Nodes != 3 {
		t.Errorf("%d nodes and the notices %q, want 3 and one about ts", ignored.Nodes, ignored.stderr)
	}
}

func TestEdgesListedBothWays(t *testing.T) {
	plain, weighted := csv(t, "a,b; b,a; a,c"), csv(t, "a,b,2; b,a,3; a,c,5")
	for _, c := range []struct {
		args []string
		toB  float64
	}{
		{[]string{plain}, 1.0 / 2},
		{[]string{weighted}, 1.0 / 2},
		{[]string{weighted, "--repeats", "max"}, 3.0 / 8},
		{[]string{plain, "--repeats", "sum"}, 2.0 / 3},
		{[]string{weighted, "--directed"}, 2.0 / 7},
	} {
		sample(t, c.args...).expectNext("a", shares{"b": c.toB, "c": 1 - c.toB})
	}
}

func TestWalksEndAtSinks(t *testing.T) {
	out := publish(t, "embed", csv(t, "0,1; 2,3; 3,4"), "--directed", "--walks", "1", "--length", "10", "--keep-walks")
	var got []string
	for _, walk := range out.walks() {
		got = append(got, strings.Join(walk, " "))
	}
	if slices.Sort(got); !slices.Equal(got, []string{"0 1", "1", "2 3 4", "3 4", "4"}) {
		t.Errorf("the walks are %q", got)
	}
	out.expectIDs(ids.Int64, "0", "1", "2", "3", "4")
}

func TestLoopsCountOnce(t *testing.T) {
	for rows, nodes := range map[string][]string{"a,a; a,b; c,c": {"a", "b", "c"}, "a,a,2; a,b,2": {"a", "b"}} {
		out := sample(t, csv(t, rows))
		out.expectNext("a", shares{"a": 0.5, "b": 0.5})
		out.expectNext("b", shares{"a": 1})
		publish(t, "embed", csv(t, rows)).expectIDs(ids.String, nodes...)
	}
}

func TestIsolatedNodesGetTheZeroVector(t *testing.T) {
	for _, flag := range []string{"--refine", "--refine=false", "--normalize", "--directed"} {
		publish(t, "embed", csv(t, "a,b,1; y,z,0"), flag).expectZero("y", "z")
		out := publish(t, "embed", csv(t, "y,z,1; a,b,0"), flag)
		if out.expectZero("a", "b"); !strings.Contains(out.stderr, "no edge to learn from") {
			t.Errorf("no notice of the isolated nodes in %q", out.stderr)
		}
	}
	publish(t, "embed", csv(t, "a,b,0")).expectZero("a", "b")
	publish(t, "embed", csv(t, "a,b"), "--length", "1").expectZero("a", "b")
}

func TestAHubWithAMillionNeighbours(t *testing.T) {
	const leaves = 1_000_000
	star := make([]pair[int64], leaves)
	for i := range star {
		star[i].Dst = int64(i + 1)
	}
	input := parquetIn(t, t.TempDir(), "star.parquet", star)
	out := publish(t, "embed", input, "-p", "0.25", "-q", "4", "--walks", "1", "--length", "3", "--dim", "2", "--epochs", "1")
	if rows := len(out.vectors()); rows != leaves+1 || out.ZeroVectors != 0 {
		t.Errorf("%d rows, %d of them zero", rows, out.ZeroVectors)
	}
}

func TestOneEdgeAndNone(t *testing.T) {
	out := publish(t, "embed", csv(t, "a,b"))
	out.expectZero()
	before := out.vectors()

	empty := t.TempDir()
	for _, input := range []string{file(t, "header.csv", "src,dst\n"), file(t, "empty.csv", ""), empty, filepath.Join(empty, "*.csv")} {
		try(t, "embed", input, "-o", out.dir, "--overwrite").expect(t, 66, input, "no edges were read")
	}
	refuse(t, 66, []string{"embed", filepath.Join(empty, "absent.csv")}, "absent.csv")
	_, err := os.Stat(filepath.Join(out.dir, output.SuccessName))
	must(t, err)
	expectSameVectors(t, before, out.vectors())
}
