package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/walkbeam/walkbeam/io/output"
	"github.com/walkbeam/walkbeam/io/vectortable"
	"github.com/walkbeam/walkbeam/model/ids"
	"github.com/walkbeam/walkbeam/pipelines"
)

// Variables that make the test binary the command, and have that say how much memory it took. Its exit status
// would count that of the process which started it too.
const asCommand, showPeak = "TEST_AS_WALKBEAM", "TEST_SHOW_PEAK"

func TestMain(m *testing.M) {
	if os.Getenv(asCommand) != "" {
		code := runProgram()
		if os.Getenv(showPeak) != "" {
			status, _ := os.ReadFile("/proc/self/status")
			fmt.Fprintf(os.Stderr, "%s", status)
		}
		os.Exit(code)
	}
	pipelines.Init()
	os.Exit(m.Run())
}

// outcome is what a command line gave.
type outcome struct {
	code           int
	stdout, stderr string
}

// try runs a command line in this process.
func try(t *testing.T, args ...string) outcome {
	t.Helper()
	var stdout, stderr bytes.Buffer
	code := run(t.Context(), args, &stdout, &stderr)
	return outcome{code, stdout.String(), stderr.String()}
}

// process prepares to run a command line in a fresh process.
func process(t *testing.T, args ...string) *exec.Cmd {
	t.Helper()
	c := exec.CommandContext(t.Context(), os.Args[0], args...)
	c.Env = append(os.Environ(), asCommand+"=1")
	return c
}

// published is a finished output folder.
type published struct {
	t *testing.T
	output.Manifest
	dir, stderr string
}

// publish runs a job that must succeed, into a new folder.
func publish(t *testing.T, args ...string) *published {
	t.Helper()
	return publishTo(t, filepath.Join(t.TempDir(), "out"), args...)
}

func publishTo(t *testing.T, dir string, args ...string) *published {
	t.Helper()
	got := try(t, append(slices.Clone(args), "-o", dir, "--json")...)
	if got.code != 0 {
		t.Fatalf("%q: exit %d: %s", args, got.code, got.stderr)
	}
	p := &published{t: t, dir: dir, stderr: got.stderr}
	must(t, json.Unmarshal([]byte(got.stdout), &p.Manifest))
	return p
}

// refuse runs a job that must exit with code, say each of the phrases, and leave nothing behind.
func refuse(t *testing.T, code int, args []string, phrases ...string) {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "out")
	try(t, append(slices.Clone(args), "-o", dir)...).expect(t, code, phrases...)
	if _, err := os.Stat(dir); err == nil {
		t.Errorf("%q left its output folder behind", args)
	}
}

func (o outcome) expect(t *testing.T, code int, phrases ...string) {
	t.Helper()
	if o.code != code {
		t.Fatalf("exit %d, want %d: %s", o.code, code, o.stderr)
	}
	for _, phrase := range phrases {
		if !strings.Contains(o.stderr, phrase) {
			t.Errorf("the message lacks %q: %s", phrase, o.stderr)
		}
	}
}

// table returns the vectors of a table by the text of their ids, and checks that they are finite.
func (p *published) table(name string) map[string][]float32 {
	p.t.Helper()
	table, err := vectortable.Read(p.t.Context(), filepath.Join(p.dir, name))
	must(p.t, err)
	vectors := map[string][]float32{}
	for i := range table.IDs.Len() {
		id, vector := table.IDs.Text(i), table.Matrix.Row(i)
		if vectors[id] != nil || slices.ContainsFunc(vector, func(x float32) bool { return !(math.Abs(float64(x)) < math.Inf(1)) }) {
			p.t.Fatalf("%q has two rows, or values that are not finite", id)
		}
		vectors[id] = vector
	}
	return vectors
}

func (p *published) vectors() map[string][]float32 {
	p.t.Helper()
	return p.table(output.Embeddings)
}

// walks returns the corpus as a general Parquet reader sees it. Nodes with types read as "user:7".
func (p *published) walks() [][]string {
	p.t.Helper()
	if p.IDType == ids.String {
		return readWalks[string](p.t, p.dir)
	}
	return readWalks[int64](p.t, p.dir)
}

func readWalks[ID any](t *testing.T, dir string) (walks [][]string) {
	t.Helper()
	files, err := filepath.Glob(filepath.Join(dir, output.Walks, "*.parquet"))
	must(t, err)
	for _, file := range files {
		rows, err := parquet.ReadFile[struct {
			Walk  []ID     `parquet:"walk,list"`
			Types []string `parquet:"types,list,optional"`
		}](file)
		must(t, err)
		for _, row := range rows {
			walk := make([]string, len(row.Walk))
			for i, id := range row.Walk {
				if walk[i] = fmt.Sprint(id); len(row.Types) == len(row.Walk) {
					walk[i] = row.Types[i] + ":" + walk[i]
				}
			}
			walks = append(walks, walk)
		}
	}
	return walks
}

// file writes a file in a new folder, and returns its path.
func file(t *testing.T, name, content string) string {
	t.Helper()
	return fileIn(t, t.TempDir(), name, content)
}

func fileIn(t *testing.T, dir, name, content string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	must(t, os.MkdirAll(filepath.Dir(path), 0o777))
	must(t, os.WriteFile(path, []byte(content), 0o666))
	return path
}

// csv writes rows such as "a,b; b,c" below the header src,dst, or src,dst,weight if the first has three fields.
func csv(t *testing.T, rows string) string {
	t.Helper()
	lines, header := strings.Split(rows, "; "), "src,dst"
	if strings.Count(lines[0], ",") == 2 {
		header += ",weight"
	}
	return file(t, "edges.csv", header+"\n"+strings.Join(lines, "\n")+"\n")
}

// parquetIn writes rows as a Parquet file, and returns its path.
func parquetIn[Row any](t *testing.T, dir, name string, rows []Row, options ...parquet.WriterOption) string {
	t.Helper()
	var content bytes.Buffer
	must(t, parquet.Write(&content, rows, options...))
	return fileIn(t, dir, name, content.String())
}

// ring returns the rows of a ring of n nodes with a chord from each i to 7i.
func ring(n int) (rows []string) {
	for i := range n {
		rows = append(rows, fmt.Sprintf("%d,%d", i, (i+1)%n), fmt.Sprintf("%d,%d", i, 7*i%n))
	}
	return rows
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// storedKind returns the physical type of a column of a Parquet file.
func storedKind(t *testing.T, path string, column ...string) parquet.Kind {
	t.Helper()
	content, err := os.ReadFile(path)
	must(t, err)
	f, err := parquet.OpenFile(bytes.NewReader(content), int64(len(content)))
	must(t, err)
	leaf, ok := f.Schema().Lookup(column...)
	if !ok {
		t.Fatalf("%s has no column %q", path, column)
	}
	return leaf.Node.Type().Kind()
}
