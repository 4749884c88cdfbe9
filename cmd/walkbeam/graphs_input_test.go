package main

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/walkbeam/walkbeam/io/output"
	"github.com/walkbeam/walkbeam/model/ids"
)

// triangleAndPath is what each form of input below holds, as the graphs 1 and 2.
var triangleAndPath = map[string]float64{"1 1-2-1": 0.5, "1 1-2-3": 0.5, "2 1-2-1": 2.0 / 3, "2 1-2-3": 1.0 / 3}

func countThree(t *testing.T, args ...string) *published {
	t.Helper()
	return publish(t, append([]string{"count", "--anon-length", "3"}, args...)...)
}

func TestGraphColumn(t *testing.T) {
	for rows, flags := range map[string][]string{
		"GRAPH,src,dst; 1,a,b; 1,b,c; 1,c,a; 2,a,b; 2,b,c":        nil,
		"graph,u,v; 1,a,b; 1,b,c; 1,c,a; 2,a,b; 2,b,c":            nil,
		"u,v,mol; a,b,1; b,c,1; a,b,2; c,a,1; b,c,2":              {"--graph", "mol"},
		"1,a,b; 1,b,c; 1,c,a; 2,a,b; 2,b,c":                       {"--graph", "1"},
		"1,5,6; 1,6,7; 1,7,5; 2,5,6; 2,6,7":                       {"--graph", "1"},
		"5,6,1; 6,7,1; 7,5,1; 5,6,2; 6,7,2":                       {"--graph", "3"},
		"1,5,6,4; 1,6,7,4; 1,7,5,4; 2,5,6,9; 2,6,7,9; 2,5,7,0":    {"--graph", "1"},
		"5,6,4,1; 6,7,4,1; 7,5,4,1; 5,6,9,2; 6,7,9,2; 5,7,0,2":    {"--graph", "4"},
		"src,dst,graph; a,b,1; b,c,1; c,a,1; a,b,2; b,c,2; c,a, ": {"--max-bad-rows", "1"},
	} {
		t.Run(rows, func(t *testing.T) {
			countThree(t, append(flags, rowsFile(t, "edges.csv", rows))...).expectChances(triangleAndPath)
		})
	}
}

func TestGraphColumnOfWords(t *testing.T) {
	want, named := map[string]float64{"x 1-2-1": 1, "y 1-2-1": 1}, rowsFile(t, "edges.csv", "mol,u,v; x,a,b; y,a,b")
	countThree(t, rowsFile(t, "edges.csv", "x,a,b; y,a,b"), "--graph", "1").expectChances(want)
	countThree(t, named, "--graph", "mol", "--header").expectChances(want)
	refuse(t, 65, []string{"count", named, "--graph", "mol"}, "pass --header or --no-header")
}

func TestGraphIDsKeepTheirType(t *testing.T) {
	type row struct {
		Graph    *string `parquet:"graph"`
		Src, Dst int64
	}
	dir := t.TempDir()
	declared := parquetIn(t, dir, "declared.parquet", []row{{new("1"), 1, 2}})
	numbers := rowsFile(t, "numbers.csv", "graph,src,dst; 1,2,3; 2,1,2")
	for _, each := range []struct {
		args   []string
		stored parquet.Kind
		graphs int
	}{
		{[]string{numbers}, parquet.Int64, 2}, {[]string{declared}, parquet.ByteArray, 1}, {[]string{declared, numbers}, parquet.ByteArray, 2},
		{[]string{numbers, "--id-type", "string"}, parquet.ByteArray, 2}, {[]string{declared, "--id-type", "int64"}, parquet.Int64, 1},
		{[]string{rowsFile(t, "zeros.csv", "graph,src,dst; 7,1,2; 007,1,2")}, parquet.ByteArray, 2},
	} {
		p := publish(t, append([]string{"embed-graphs"}, each.args...)...)
		if got := storedKind(t, filepath.Join(p.dir, p.Files[0].Path), "id"); got != each.stored || len(p.vectors()) != each.graphs {
			t.Errorf("%q: %d ids are stored as %s", each.args, len(p.vectors()), got)
		}
	}
	refuse(t, 65, []string{"count", parquetIn(t, dir, "null.parquet", []row{{new("1"), 1, 2}, {nil, 1, 2}})}, `row 2, column "graph": the id is null`)
	refuse(t, 65, []string{"count", rowsFile(t, "edges.csv", "graph,src,dst; 1,a,b; ,b,c")}, `line 3, column "graph"`)
	refuse(t, 65, []string{"count", numbers, "--graph", "day"}, `no column "day"`)
	refuse(t, 65, []string{"count", numbers, csv(t, "1,2")}, `no column "graph"`)
	refuse(t, 65, []string{"count", rowsFile(t, "edges.csv", "graph,src,dst; x,1,2"), "--id-type", "int64"}, `"x" is not an int64`)
	refuse(t, 65, []string{"count", rowsFile(t, "edges.csv", "graph,src,dst,weight; x,1,2,1e308; x,1,2,1e308; y,1,2,1")}, `in graph "x"`)
}

func TestOneFilePerGraph(t *testing.T) {
	dir := t.TempDir()
	first, second := fileIn(t, dir, "1.csv", "src,dst\na,b\nb,c\nc,a\n"), fileIn(t, dir, "2.tsv", "1\t2\n2\t3\n")
	for _, inputs := range [][]string{{dir}, {first, second}, {filepath.Join(dir, "*.?sv")}} {
		p := countThree(t, append(inputs, "--graph-per-file")...)
		if p.expectChances(triangleAndPath); p.Graphs.IDType != ids.Int64 {
			t.Errorf("the ids are %s", p.Graphs.IDType)
		}
	}

	fileIn(t, dir, "quiet/v1.2.csv", "src,dst\n")
	fileIn(t, dir, "lone.gml", `graph [ directed 1 node [ id 1 ] node [ id 2 ] node [ id 3 ] edge [ source 1 target 2 ] ]`)
	vectors := publish(t, "embed-graphs", dir, "--graph-per-file", "--anon-length", "3").vectors()
	for id, want := range map[string][]float32{"quiet/v1.2": {0, 0, 0, 0, 0}, "lone": {2.0 / 3, 0, 0, 1.0 / 3, 0}, "1": {0, 0, 0.5, 0, 0.5}} {
		if !slices.Equal(vectors[id], want) || len(vectors) != 4 {
			t.Errorf("%s has %v among %v", id, vectors[id], slices.Collect(maps.Keys(vectors)))
		}
	}
	fileIn(t, dir, "1.txt", "5 6\n")
	refuse(t, 65, []string{"count", dir, "--graph-per-file"}, `would both be the graph "1"`)
	refuse(t, 64, []string{"count", dir, "--graph-per-file", "--graph", "g"}, "only one of")
}

// tuFolder writes a triangle, a path and a graph of one node, with some files changed or, if empty, left out.
func tuFolder(t *testing.T, changes map[string]string) string {
	dir, files := t.TempDir(), map[string]string{
		"A":               "1, 2\n2, 1\n2, 3\n3, 2\n3, 1\n1, 3\n4, 5\n5, 4\n5, 6\n6, 5\n",
		"graph_indicator": "1\n1\n1\n2\n2\n2\n3\n",
		"node_labels":     "0\n0\n1\n0\n1\n0\n2\n",
		"graph_labels":    "1\n-1\n1\n",
	}
	maps.Copy(files, changes)
	for name, content := range files {
		if content != "" {
			fileIn(t, dir, "TOY_"+name+".txt", content)
		}
	}
	fileIn(t, dir, "README.txt", "A toy.\n")
	return dir
}

func TestTUFolder(t *testing.T) {
	want := maps.Clone(triangleAndPath)
	want["3 1-1-1"] = 1
	p := countThree(t, tuFolder(t, nil))
	if p.expectChances(want); p.Nodes != 7 || p.Rows != (output.Rows{Read: 10, Used: 5, Repeats: 5}) {
		t.Errorf("%d nodes and the rows %+v", p.Nodes, p.Rows)
	}
	countThree(t, tuFolder(t, map[string]string{"graph_indicator": "\ufeff1\r\n1\r\n1\r\n2\r\n2\r\n2\r\n3\r\n\r\n", "node_labels": ""})).expectChances(want)

	for _, each := range []struct {
		changes map[string]string
		code    int
		cause   string
	}{
		{map[string]string{"A": ""}, 66, "TOY_A.txt is missing"},
		{map[string]string{"graph_indicator": ""}, 66, "TOY_graph_indicator.txt is missing"},
		{map[string]string{"graph_indicator": "", "node_labels": "", "graph_labels": ""}, 66, "TOY_graph_indicator.txt is missing"},
		{map[string]string{"graph_indicator": "1\n1\n1\n2\n"}, 65, "the nodes from 1 to 4"},
		{map[string]string{"graph_indicator": "1\n1\n\n2\n2\n2\n3\n"}, 65, "line 3"},
		{map[string]string{"graph_indicator": "1\nx\n"}, 65, `line 2: "x" is not the number`},
		{map[string]string{"A": "3, 4\n"}, 65, "in the graphs 1 and 2"},
		{map[string]string{"A": "0, 1\n"}, 65, "the edge 0, 1"},
		{map[string]string{"node_labels": "0\n"}, 65, "has 1 labels"},
	} {
		refuse(t, each.code, []string{"embed-graphs", tuFolder(t, each.changes), "--method", "sum"}, each.cause)
	}
	countThree(t, filepath.Join(tuFolder(t, nil), "TOY_A.txt")) // Named by itself, it is a plain edge list.
	refuse(t, 65, []string{"count", tuFolder(t, nil), tuFolder(t, nil)}, "two TU data sets")
}

func TestMembersNameOverlappingSubgraphs(t *testing.T) {
	edges := csv(t, "1,2; 2,3; 3,1; 3,4; 4,5")
	for _, rows := range []string{
		"subgraph,node; 1,1; 1,2; 1,3; 2,2; 2,3; 2,4; 2,4", "1,1; 1,2; 1,3; 2,2; 2,3; 2,4", "id,cluster; 1,1; 2,1; 3,1; 2,2; 3,2; 4,2",
	} {
		p := countThree(t, edges, "--members", rowsFile(t, "members.csv", rows))
		if p.expectChances(triangleAndPath); p.Nodes != 5 || p.Graphs.Count != 2 {
			t.Errorf("%d nodes and %d subgraphs", p.Nodes, p.Graphs.Count)
		}
	}
	beside := fileIn(t, filepath.Dir(edges), "members.csv", "subgraph,node\n1,1\n1,2\n1,3\n2,2\n2,3\n2,4\n")
	countThree(t, filepath.Dir(edges), "--members", beside).expectChances(triangleAndPath)
	must(t, os.Remove(beside))

	typed := []string{csv(t, "7,7; 8,7"), "--src-type", "user", "--dst-type", "item", "--members"}
	countThree(t, append(typed, rowsFile(t, "m.csv", "subgraph,type,node; a,user,7; a,item,7; b,user,7; b,user,8"))...).
		expectChances(map[string]float64{"a 1-2-1": 1, "b 1-1-1": 1})
	refuse(t, 65, slices.Concat([]string{"count"}, typed, []string{rowsFile(t, "m.csv", "subgraph,node; a,7")}), `no column "type"`)

	for rows, cause := range map[string]string{
		"subgraph,node; s,1; s,9": `node "9" of "s" is not in the graph`, "subgraph,node; s,1; s,x": `node "x" of "s" is not in the graph`,
		"subgraph,node; s,1; ,2": "line 3",
	} {
		refuse(t, 65, []string{"embed-graphs", edges, "--method", "mean", "--members", rowsFile(t, "members.csv", rows)}, "members.csv", cause)
	}
	refuse(t, 66, []string{"count", edges, "--members", strings.TrimSuffix(edges, "v")}, "edges.cs")
}

func TestAGraphThatDoesNotFitIsRefused(t *testing.T) {
	type edge struct{ Graph, Src, Dst int64 }
	edges := make([]edge, 700_000)
	for i := range edges {
		edges[i] = edge{int64(min(i, 5)), int64(i), int64(i + 1)}
	}
	input, out := parquetIn(t, t.TempDir(), "edges.parquet", edges), filepath.Join(t.TempDir(), "out")
	runProcess(process(t, "count", input, "-o", out, "--memory", "276MiB")).expect(t, 64, "for the largest graph; the least that would do")
}
