package main

import (
	"bytes"
	"compress/gzip"
	"maps"
	"math"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
)

func sameVectors(a, b map[string][]float32) bool {
	return maps.EqualFunc(a, b, func(x, y []float32) bool {
		return slices.EqualFunc(x, y, func(x, y float32) bool { return math.Float32bits(x) == math.Float32bits(y) })
	})
}

func expectSameVectors(t *testing.T, want, got map[string][]float32) {
	t.Helper()
	if len(want) == 0 || !sameVectors(want, got) {
		t.Errorf("%d vectors differ from the %d expected", len(got), len(want))
	}
}

// inProcess runs a job in a fresh process.
func inProcess(t *testing.T, args ...string) *published {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "out")
	if said, err := process(t, append(slices.Clone(args), "-o", dir)...).CombinedOutput(); err != nil {
		t.Fatalf("%q: %v: %s", args, err, said)
	}
	return &published{t: t, dir: dir}
}

func TestThreadsDoNotChangeTheBits(t *testing.T) {
	// The larger graph has more lanes than a machine has cores, and several files of walks.
	for nodes, walks := range map[int]string{1000: "4", 40_000: "1"} {
		job := []string{"embed", csv(t, strings.Join(ring(nodes), "; ")), "--walks", walks, "--length", "30", "--epochs", "1", "--dim", "24", "-q", "2"}
		want := inProcess(t, append(job, "--threads", "1")...).vectors()
		for _, threads := range []string{"2", "16"} {
			expectSameVectors(t, want, inProcess(t, append(job, "--threads", threads)...).vectors())
		}
		if sameVectors(want, publish(t, append(job, "--seed", "2")...).vectors()) {
			t.Error("another seed gives the same vectors")
		}
	}
}

func TestRowOrderAndFilesDoNotChangeTheBits(t *testing.T) {
	job := []string{"embed", "--walks", "2", "--epochs", "1", "--dim", "16", "-p", "0.5"}
	rows := ring(500)
	want := publish(t, append(job, csv(t, strings.Join(rows, "; ")))...)

	rand.New(rand.NewPCG(1, 2)).Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
	dir := t.TempDir()
	fileIn(t, dir, "a.tsv", "Target\tSource\n"+strings.ReplaceAll(strings.Join(rows[:300], "\n"), ",", "\t"))
	var zipped bytes.Buffer
	zipper := gzip.NewWriter(&zipped)
	_, err := zipper.Write([]byte(strings.Join(rows[300:600], "\n")))
	must(t, err)
	must(t, zipper.Close())
	fileIn(t, dir, "deeper/b.csv.gz", zipped.String())
	var typed []pair[int32]
	for _, row := range rows[600:] {
		src, dst, _ := strings.Cut(row, ",")
		from, _ := strconv.Atoi(src)
		to, _ := strconv.Atoi(dst)
		typed = append(typed, pair[int32]{int32(from), int32(to)})
	}
	parquetIn(t, dir, "c.parquet", typed, parquet.MaxRowsPerRowGroup(64))

	for _, input := range []string{dir, filepath.Join(dir, "**", "*.*")} {
		got := publish(t, append(job, input)...)
		if expectSameVectors(t, want.vectors(), got.vectors()); got.Space != want.Space {
			t.Errorf("the space is %s, want %s", got.Space, want.Space)
		}
	}
}

func TestTheOrderOfASumDoesNotChangeTheBits(t *testing.T) {
	job := []string{"embed", "--keep-walks", "--dim", "4", "--walks", "4"}
	want := publish(t, append(job, csv(t, "a,b,0.1; a,b,0.2; a,b,0.3; a,c,0.6"))...)
	for _, order := range []string{"123", "132", "213", "231", "312", "321"} {
		row := func(i int) string { return "a,b,0." + order[i:i+1] }
		for _, inputs := range [][]string{
			{csv(t, strings.Join([]string{"a,c,0.6", row(0), row(1), row(2)}, "; "))},
			{csv(t, row(0)+"; a,c,0.6"), csv(t, row(1)+"; "+row(2))},
		} {
			got := publish(t, append(job, inputs...)...)
			if expectSameVectors(t, want.vectors(), got.vectors()); got.Digest != want.Digest || !reflect.DeepEqual(got.walks(), want.walks()) {
				t.Errorf("the order %s gives another graph or other walks", order)
			}
		}
	}
}

func TestEmbedIsWalkThenTrainOnEitherRunner(t *testing.T) {
	var weighted []string
	for i, row := range ring(300) {
		weighted = append(weighted, "n"+row+","+strconv.Itoa(i%4))
	}
	for _, graph := range [][]string{
		{csv(t, strings.Join(ring(300), "; "))},
		{csv(t, strings.Join(weighted, "; ")), "--directed", "-p", "4", "-q", "0.25"},
		{csv(t, strings.Join(ring(300), "; ")), "--src-type", "user", "--dst-type", "item"},
	} {
		want := publish(t, slices.Concat([]string{"embed", "--dim", "8", "--walks", "4"}, graph)...).vectors()
		for _, runner := range []string{"direct", "prism"} {
			got := publish(t, slices.Concat([]string{"embed", "--dim", "8", "--walks", "4", "--runner", runner}, graph)...)
			expectSameVectors(t, want, got.vectors())
			corpus := publish(t, slices.Concat([]string{"walk", "--walks", "4", "--runner", runner}, graph)...)
			expectSameVectors(t, want, publish(t, "train", corpus.dir, "--dim", "8", "--runner", runner).vectors())
		}
	}
}

func TestErrorsKeepTheirExitCodeOnPrism(t *testing.T) {
	refuse(t, 65, []string{"embed", csv(t, "a,b,1; b,c,-1"), "--runner", "prism"}, "edges.csv, line 3")
}
