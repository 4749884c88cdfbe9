package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/walkbeam/walkbeam/io/output"
	"github.com/walkbeam/walkbeam/pipelines"
)

// quickly returns the flags that make a method take little time.
func quickly(method string) []string {
	flags := []string{"embed-graphs", "--method", method}
	switch method {
	case "anon":
		return append(flags, "--anon-length", "5", "--epsilon", "0.2")
	case "awe":
		return append(flags, "--anon-length", "4", "--dim", "8", "--window", "1")
	}
	return append(flags, "--dim", "16", "--walks", "2", "--length", "20", "--epochs", "1")
}

// randomGraphs returns rows of graph, src, dst and weight, with enough of them for several shards.
func randomGraphs(rng *rand.Rand) (rows []string) {
	for graph := range 60 {
		nodes := 5 + rng.IntN(20)
		for range 1 + rng.IntN(4*nodes) {
			rows = append(rows, fmt.Sprintf("%d,%d,%d,0.%d", graph, rng.IntN(nodes), rng.IntN(nodes), rng.IntN(10)))
		}
	}
	return append(rows, "last,1,word,1") // Which makes all ids strings, also in files that have only numbers.
}

func TestGraphVectorsKeepTheirBits(t *testing.T) {
	const header = "graph,src,dst,weight\n"
	rng := rand.New(rand.NewPCG(1, 2))
	rows := randomGraphs(rng)
	whole, split := file(t, "edges.csv", header+strings.Join(rows, "\n")), t.TempDir()
	rng.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
	for i, some := range slices.Collect(slices.Chunk(rows, 700)) {
		fileIn(t, split, fmt.Sprint(i, ".csv"), header+strings.Join(some, "\n"))
	}
	for _, method := range pipelines.GraphMethods() {
		t.Run(method, func(t *testing.T) {
			first := publish(t, append(quickly(method), whole, "--threads", "1")...)
			if len(first.vectors()) != 61 || len(first.Files) < 3 {
				t.Fatalf("%d vectors in %d files", len(first.vectors()), len(first.Files))
			}
			for _, flags := range [][]string{{split, "--threads", "7"}, {split, "--runner", "prism"}} {
				other := publish(t, append(quickly(method), flags...)...)
				if expectSameVectors(t, first.vectors(), other.vectors()); other.Space != first.Space {
					t.Errorf("%q gives another space", flags)
				}
			}
			if sameVectors(first.vectors(), publish(t, append(quickly(method), whole, "--seed", "2")...).vectors()) {
				t.Error("another seed gives the same vectors")
			}
		})
	}
}

func TestAnonVectorDoesNotDependOnOtherGraphs(t *testing.T) {
	alone := publish(t, "embed-graphs", rowsFile(t, "edges.csv", cliques(12))).vectors()
	sizes := []int{2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 30}
	if among := publish(t, "embed-graphs", rowsFile(t, "edges.csv", cliques(sizes...))).vectors(); !slices.Equal(alone["12"], among["12"]) || len(alone["12"]) != 877 {
		t.Error("the vector differs")
	}
}

func TestAWEWritesThePatternsVectors(t *testing.T) {
	p := publish(t, "embed-graphs", rowsFile(t, "edges.csv", cliques(3, 4)), "--method", "awe", "--anon-length", "3", "--dim", "5")
	if got := p.table(output.Patterns); len(got) != 2 || len(got["1-2-1"]) != 5 || len(got["1-2-3"]) != 5 || p.Loss == nil {
		t.Errorf("the patterns are %v", got)
	}
}

func TestTrainingOnGraphsThatDivergesPublishesNothing(t *testing.T) {
	for _, method := range []string{"awe", "mean"} {
		refuse(t, 1, append(quickly(method), rowsFile(t, "edges.csv", cliques(5, 9, 20)), "--learning-rate", "1e6"), "diverged")
	}
}

func TestGraphsWithNoEdgeToLearnFromGetFiniteVectors(t *testing.T) {
	for _, method := range pipelines.GraphMethods() {
		if got := publish(t, append(quickly(method), rowsFile(t, "edges.csv", "graph,src,dst,weight; 1,a,b,0; 2,a,a,0"))...).vectors(); len(got) != 2 {
			t.Errorf("%s gives %v", method, got)
		}
	}
}

func TestNodeLabelsTellEqualShapesApart(t *testing.T) {
	edges := rowsFile(t, "edges.csv", "graph,src,dst; 1,a,b; 1,b,c; 2,a,b; 2,b,c; 3,a,b; 3,b,c")
	labels := rowsFile(t, "labels.csv", "graph,id,label; 1,a,C; 1,b,O; 1,c,N; 2,a,N; 2,b,O; 2,c,C; 3,a,C; 3,b,C")
	plain, p := publish(t, append(quickly("sum"), edges)...).vectors(), publish(t, append(quickly("sum"), edges, "--node-labels", labels)...)
	if got := p.vectors(); gap(plain["1"], plain["3"]) != 0 || gap(got["1"], got["2"]) > 1e-5 || gap(got["1"], got["3"]) < 1e-3 {
		t.Errorf("without labels %v, and with them %v", plain, got)
	}
	if !strings.Contains(p.stderr, "no label, which count as having the same one: 1") {
		t.Errorf("the notices are %q", p.stderr)
	}
	refuse(t, 65, append(quickly("sum"), edges, "--node-labels", rowsFile(t, "labels.csv", "id,label; x,C")), "name none of the 9 nodes")
	refuse(t, 65, append(quickly("sum"), edges, "--node-labels", rowsFile(t, "labels.csv", "id,label; a,C; a,N")), "graph,id,label")

	tu := tuFolder(t, nil)
	given := publish(t, append(quickly("sum"), tu, "--node-labels", rowsFile(t, "labels.csv", "id,label; 1,0; 2,0; 3,1; 4,0; 5,1; 6,0; 7,2"))...)
	expectSameVectors(t, given.vectors(), publish(t, append(quickly("sum"), tu)...).vectors())
	expectSameVectors(t, publish(t, append(quickly("sum"), tuFolder(t, map[string]string{"node_labels": ""}))...).vectors(),
		publish(t, append(quickly("sum"), tu, "--node-labels", "none")...).vectors())
}

func gap(a, b []float32) (distance float64) {
	for i := range a {
		distance = math.Hypot(distance, float64(a[i]-b[i]))
	}
	return distance
}

func TestSubgraphsPoolTheVectorsOfEmbed(t *testing.T) {
	edges, members := csv(t, strings.Join(ring(50), "; ")), rowsFile(t, "members.csv", "subgraph,node; x,1; x,2; x,30; y,2")
	embedded := publish(t, append([]string{"embed", edges}, quickly("sum")[3:]...)...)
	nodes, job := embedded.vectors(), []string{"embed-graphs", edges, "--members", members, "--nodes", embedded.dir, "--method"}
	sums, means := publish(t, append(job, "sum")...).vectors(), publish(t, append(job, "mean")...).vectors()
	for i := range nodes["1"] {
		want := nodes["1"][i] + nodes["2"][i] + nodes["30"][i]
		if gap([]float32{sums["x"][i], means["x"][i], means["y"][i]}, []float32{want, want / 3, nodes["2"][i]}) > 1e-5 {
			t.Fatalf("the sums are %v and the means %v", sums, means)
		}
	}
	expectSameVectors(t, sums, publish(t, append(quickly("sum"), edges, "--members", members)...).vectors())
	if unit := publish(t, append(job, "sum", "--normalize")...).vectors()["x"]; math.Abs(gap(unit, make([]float32, 16))-1) > 1e-6 {
		t.Errorf("%v does not have length one", unit)
	}

	job = []string{"embed-graphs", "--method", "sum", "--nodes", filepath.Join(embedded.dir, output.Embeddings)}
	separate := publish(t, append(job, rowsFile(t, "edges.csv", "graph,src,dst; x,1,2; x,2,30"), "--id-type", "string")...).vectors()
	if gap(separate["x"], sums["x"]) > 1e-5 {
		t.Errorf("as a separate graph x has %v", separate["x"])
	}
	refuse(t, 65, append(job, rowsFile(t, "edges.csv", "graph,src,dst; x,1,77")), `node "77" of "x" has no row`)
}

func TestSubgraphsAreNearestToThoseOfTheirCommunity(t *testing.T) {
	const communities, size, subgraphs = 4, 60, 100
	rng := rand.New(rand.NewPCG(1, 2))
	var edges []string
	for v := range communities * size {
		for range 6 {
			edges = append(edges, fmt.Sprint(v, ",", v%communities+communities*rng.IntN(size)))
		}
		edges = append(edges, fmt.Sprint(v, ",", rng.IntN(communities*size)))
	}
	members := "subgraph,node"
	for i := range 8 * subgraphs {
		members += fmt.Sprint("; ", i%subgraphs, ",", i%communities+communities*rng.IntN(size))
	}
	input := []string{csv(t, strings.Join(edges, "; ")), "--members", rowsFile(t, "members.csv", members), "--dim", "32", "--length", "40"}
	for _, method := range []string{"mean", "virtual", "hierarchical"} {
		job := append([]string{"embed-graphs", "--method", method}, input...)
		vectors, right := publish(t, job...).vectors(), 0
		for i := range subgraphs {
			nearest, own := (i+1)%subgraphs, vectors[fmt.Sprint(i)]
			for k := range subgraphs {
				if k != i && gap(own, vectors[fmt.Sprint(k)]) < gap(own, vectors[fmt.Sprint(nearest)]) {
					nearest = k
				}
			}
			if nearest%communities == i%communities {
				right++
			}
		}
		if right < 95 {
			t.Errorf("%s: %d of %d are nearest to one of their community", method, right, subgraphs)
		}
		expectSameVectors(t, vectors, publish(t, append(job, "--runner", "prism", "--threads", "3")...).vectors())
	}
}

func TestRerunOfGraphsKnowsItsSideTables(t *testing.T) {
	edges, dir := rowsFile(t, "edges.csv", "graph,src,dst; 1,a,b; 2,a,c"), t.TempDir()
	labels := rowsFile(t, "labels.csv", "id,label; a,C; b,C; c,N")
	job := append(quickly("mean"), edges, "--node-labels", labels, "-o", dir)
	try(t, job...).expect(t, 0)
	if again := try(t, job...); !strings.Contains(again.stdout, "Already done") {
		t.Errorf("the rerun says %q", again.stdout)
	}
	fileIn(t, filepath.Dir(labels), "labels.csv", "id,label\na,C\nb,N\nc,N\n")
	try(t, job...).expect(t, 73, "content differs")
}

func TestFlagsThatAGraphMethodDoesNotUseAreRefused(t *testing.T) {
	edges := rowsFile(t, "edges.csv", fourShapes)
	for flags, cause := range map[string]string{
		"--dim 8": "does not use --dim", "--method awe --sqrt": "does not use --sqrt", "--method awe --window 200": "from 1 to 127",
		"--method sum --epsilon 1": "does not use --epsilon", "--method mean --refine=false": "without --members does not use --refine",
		"--method sum --nodes x --walks 3": "with --nodes does not use --walks", "--method virtual --nodes x": "does not use --nodes",
		"--node-labels x": "node labels are only for", "--method max": "must be one of anon, awe",
	} {
		refuse(t, 64, append([]string{"embed-graphs", edges}, strings.Fields(flags)...), cause)
	}
}
