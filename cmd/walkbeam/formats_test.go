package main

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/walkbeam/walkbeam/io/output"
	"github.com/walkbeam/walkbeam/model/ids"
)

// onePath is the weighted path 1, 2, 3 in each format that has weights.
var onePath = map[string]string{
	"text":     "# a comment\n1\t2\t1\n2\t3\t3\n",
	"jsonl":    `{"from": 1, "to": 2, "weight": 1}` + "\n" + `{"weight": 3.0, "from": 2, "to": 3}`,
	"konect":   "% sym positive\n% 2 3 3\n1 2 1\n2 3 3\n",
	"networkx": "1 2 {}\n2 3 {'weight': 3}\n",
	"mtx":      "%%MatrixMarket matrix coordinate real symmetric\n3 3 2\n2 1 1\n3 2 3\n",
	"gml":      "graph [ edge [ source 1 target 2 ] edge [ source 2 target 3 weight 3 ] ]",
	"pajek":    "*Vertices 3\n*Edges\n1 2\n2 3 3\n",
	"graphml": `<graphml><key id="w" for="edge" attr.name="weight"/><graph edgedefault="undirected">
		<edge source="1" target="2"/><edge source="2" target="3"><data key="w">3</data></edge></graph></graphml>`,
}

func quickWalk(t *testing.T, args ...string) *published {
	t.Helper()
	return publish(t, append([]string{"walk", "--walks", "1", "--length", "2"}, args...)...)
}

func gzipped(t *testing.T, content string) string {
	t.Helper()
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, err := w.Write([]byte(content))
	must(t, err)
	must(t, w.Close())
	return packed.String()
}

func TestEveryFormatIsFoundAndGivesTheSameGraph(t *testing.T) {
	want := quickWalk(t, csv(t, "1,2,1; 2,3,3")).Digest
	for format, content := range onePath {
		out := quickWalk(t, file(t, "part-0", gzipped(t, content)))
		if out.Inputs[0].Format != format || out.Digest != want {
			t.Errorf("%s was read as %s, and gave %+v", format, out.Inputs[0].Format, out.Facts)
		}
	}
}

func TestDamagedTextIsRefusedByName(t *testing.T) {
	for format, content := range onePath {
		packed := gzipped(t, content)
		refuse(t, 65, []string{"walk", file(t, "cut.gz", packed[:len(packed)-5])}, "cut.gz", "cut short")
		refuse(t, 65, []string{"walk", file(t, "zeros", content+"\x00\x00\x00\x00"), "--format", format}, "zeros")
		refuse(t, 66, []string{"walk", file(t, "empty.gz", gzipped(t, "\n")), "--format", format}, "empty.gz", "no edges")
	}
	refuse(t, 66, []string{"walk", file(t, "nodes.net", "*Vertices 3\n")}, "nodes.net", "no edges")
	refuse(t, 65, []string{"walk", file(t, "list.txt", "a\nb\n")}, "list.txt", "one column")
}

const mixedNetwork = "*Vertices 4\n1 a\n2 b\n3 c\n4 alone\n*Arcs\n1 2 1\n*Edges\n2 3 1\n2 3 2\n3 3 3\n"

func TestDeclaredDirectionIsHeeded(t *testing.T) {
	input := file(t, "mixed.net", mixedNetwork)
	out := sample(t, input)
	out.expectNext("b", shares{"c": 1})
	out.expectNext("c", shares{"b": 0.5, "c": 0.5})
	if want := (output.Rows{Read: 4, Used: 3, Repeats: 1}); out.Rows != want || out.Edges != 4 || inspect(t, input).Facts != out.Facts {
		t.Errorf("got %+v, want 4 edges from the rows %+v, in inspect too", out.Facts, want)
	}
	sample(t, input, "--directed=false").expectNext("b", shares{"a": 0.25, "c": 0.75})

	// The flag wins over a file that is undirected throughout, but a symmetric matrix holds both entries.
	sample(t, file(t, "path.gml", onePath["gml"]), "--directed").expectNext("2", shares{"3": 1})
	sample(t, file(t, "path.mtx", onePath["mtx"]), "--directed").expectNext("2", shares{"1": 0.25, "3": 0.75})

	both := sample(t, file(t, "out.a", "% asym unweighted\n1 2\n"), file(t, "out.b", "% sym unweighted\n3 2\n"))
	both.expectNext("2", shares{"3": 1})
}

func TestDeclaredNodesGetTheZeroVector(t *testing.T) {
	out := publish(t, "embed", file(t, "mixed.net", mixedNetwork), "--directed=false")
	out.expectIDs(ids.String, "a", "b", "c", "alone")
	out.expectZero("alone")
	publish(t, "embed", file(t, "g.adjlist", "1 2\nx\n")).expectIDs(ids.String, "1", "2", "x")
	refuse(t, 65, []string{"embed", file(t, "g.adjlist", "1 2\nx\n"), "--id-type", "int64"}, "g.adjlist", `"x"`)
}

func TestTheTwoSidesOfABipartiteFileStayApart(t *testing.T) {
	konect := file(t, "out.ratings", "% bip unweighted\n1 1\n2 1\n")
	publish(t, "embed", konect).expectIDs(ids.Int64, "left:1", "left:2", "right:1")
	publish(t, "embed", konect, "--src-type", "user", "--dst-type", "item").expectIDs(ids.Int64, "user:1", "user:2", "item:1")
	matrix := file(t, "m.mtx", "%%MatrixMarket matrix coordinate pattern general\n1 2 1\n1 1\n")
	publish(t, "embed", matrix, "--src", "dst", "--dst", "src").expectIDs(ids.Int64, "row:1", "column:1", "column:2")
	refuse(t, 65, []string{"embed", konect, csv(t, "1,2")}, "--src-type")
}

func TestConditionsApplyToEveryKindOfText(t *testing.T) {
	table := file(t, "edges.csv", "src,dst,year\n1,2,2026\n2,3,2027\n")
	for _, where := range []string{"year>2026", "year='2027'", "year!=2026.0"} {
		publish(t, "embed", table, "--where", where).expectIDs(ids.Int64, "2", "3")
	}
	publish(t, "embed", table, "--where", "year!=soon").expectIDs(ids.Int64, "1", "2", "3")
	publish(t, "embed", file(t, "mixed.net", mixedNetwork), "--where", "weight=2").expectIDs(ids.String, "b", "c", "alone")
}

func TestStandardInputLeavesNothingBehind(t *testing.T) {
	rows := strings.Join(ring(100), "\n")
	want := quickWalk(t, file(t, "ring.csv", rows)).Digest
	home := t.TempDir()
	c := process(t, "walk", "-", "--walks", "1", "-o", "out", "--json")
	c.Dir, c.Env, c.Stdin = home, append(c.Env, "TMPDIR="+filepath.Join(home, "absent")), strings.NewReader(gzipped(t, rows))
	printed, err := c.Output()
	must(t, err)
	var got output.Manifest
	must(t, json.Unmarshal(printed, &got))
	left, _ := filepath.Glob(filepath.Join(home, "*"))
	if _, err := os.Stat(filepath.Join(home, "out", "_work")); got.Digest != want || len(left) != 1 || err == nil {
		t.Errorf("read %+v, and left %q or the work folder", got.Facts, left)
	}

	for content, code := range map[string]int{"": 66, "1,2\n3,\n": 65} {
		c = process(t, "inspect", "-")
		c.Stdin = strings.NewReader(content)
		said, _ := c.CombinedOutput()
		outcome{code: c.ProcessState.ExitCode(), stderr: string(said)}.expect(t, code, "(standard input)")
	}
}

func TestPipesAreRead(t *testing.T) {
	pipe := func(content string) string {
		r, w, err := os.Pipe()
		must(t, err)
		t.Cleanup(func() { r.Close() })
		fmt.Fprint(w, content)
		must(t, w.Close())
		return fmt.Sprint("/dev/fd/", r.Fd())
	}
	publish(t, "embed", pipe("1,2\n"), csv(t, "2,3"), pipe("3 4\n")).expectIDs(ids.Int64, "1", "2", "3", "4")
	if found := inspect(t, pipe(onePath["graphml"])); found.Edges != 2 {
		t.Errorf("inspect found %d edges, want 2", found.Edges)
	}
}

func TestASignalEndsTheWaitForAPipe(t *testing.T) {
	dir := t.TempDir()
	pipe := filepath.Join(dir, "pipe")
	must(t, syscall.Mkfifo(pipe, 0o600))
	c := process(t, "walk", pipe, "-o", filepath.Join(dir, "out"))
	must(t, c.Start())
	silent, err := os.OpenFile(pipe, os.O_WRONLY, 0) // Returns once the command reads.
	must(t, err)
	defer silent.Close()
	must(t, c.Process.Signal(syscall.SIGTERM))
	_ = c.Wait()
	if _, err := os.Stat(filepath.Join(dir, "out")); c.ProcessState.ExitCode() != 143 || err == nil {
		t.Errorf("exit %d, want 143 and no output folder", c.ProcessState.ExitCode())
	}
}
