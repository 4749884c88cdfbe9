package main

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/walkbeam/walkbeam/io/output"
	"github.com/walkbeam/walkbeam/model/ids"
	"github.com/walkbeam/walkbeam/model/matrix"
)

func TestManyEpochsStayFinite(t *testing.T) {
	job := []string{"embed", csv(t, "a,b,3; a,c,1; c,d,4"), "--epochs", "1000", "--walks", "2", "--dim", "16", "--refine=false"}
	one := publish(t, append(job, "--threads", "1")...)
	if one.Loss == nil || !(*one.Loss < math.Ln2) {
		t.Errorf("the loss is %v, want less than that of untrained vectors", one.Loss)
	}
	expectSameVectors(t, one.vectors(), publish(t, append(job, "--threads", "64")...).vectors())
}

func TestADivergingRunPublishesNothing(t *testing.T) {
	for _, rate := range []string{"1e6", "50"} {
		refuse(t, 1, []string{"embed", csv(t, "a,b,3; a,c,1; c,d,4"), "--learning-rate", rate}, "diverged")
	}
}

func TestRareNodesKeepTheirRows(t *testing.T) {
	out := publish(t, "embed", csv(t, "r,a; a,b; b,a"), "--directed", "--walks", "1")
	out.expectIDs(ids.String, "a", "b", "r")
	out.expectZero()
}

func TestNormalizeGivesLengthOne(t *testing.T) {
	for id, vector := range publish(t, "embed", csv(t, "a,b; b,c"), "--normalize", "--dim", "7").vectors() {
		if length := matrix.Length(vector); len(vector) != 7 || math.Abs(length-1) > 1e-6 {
			t.Errorf("%s has %d values and length %g", id, len(vector), length)
		}
	}
}

type history[ID any] struct {
	User  int64 `parquet:"user"`
	Items []ID  `parquet:"items,list"`
}

func TestTrainReadsAnyListColumn(t *testing.T) {
	var rows []history[string]
	for user := range 400 {
		row := history[string]{User: int64(user)}
		for click := range user % 30 { // Some rows are empty.
			row.Items = append(row.Items, fmt.Sprint("item", (user*click+user)%9))
		}
		rows = append(rows, row)
	}
	rows = append(rows, history[string]{Items: []string{"lonely"}})
	out := publish(t, "train", parquetIn(t, t.TempDir(), "clicks.parquet", rows), "--dim", "8")
	out.expectZero("lonely")
	if out.Nodes != 10 || out.Refined || out.Rows.Read != int64(len(rows)) {
		t.Errorf("%d ids from %d rows, refined: %t", out.Nodes, out.Rows.Read, out.Refined)
	}

	dir := t.TempDir()
	parquetIn(t, dir, "1.parquet", rows[:150], parquet.MaxRowsPerRowGroup(40), parquet.PageBufferSize(256))
	parquetIn(t, dir, "2.parquet", rows[150:], parquet.DefaultEncodingFor(parquet.ByteArray, &parquet.RLEDictionary))
	expectSameVectors(t, out.vectors(), publish(t, "train", dir, "--dim", "8").vectors())
}

func TestWideNumbersInACorpusAreIntegersIfAllFit(t *testing.T) {
	train := func(rows ...history[uint64]) *published {
		return publish(t, "train", parquetIn(t, t.TempDir(), "clicks.parquet", rows), "--where", "user=0")
	}
	train(history[uint64]{0, []uint64{1, 2, 10}}, history[uint64]{1, []uint64{math.MaxUint64}}).expectIDs(ids.Int64, "1", "2", "10")
	train(history[uint64]{0, []uint64{1, math.MaxUint64}}).expectIDs(ids.String, "1", "18446744073709551615")
}

func TestListsOfStructsAreNoWalks(t *testing.T) {
	type event struct{ Item, At int64 }
	type session struct {
		Events []event          `parquet:"events,list"`
		Tags   map[string]int64 `parquet:"tags"`
		Items  []int64          `parquet:"items,list"`
	}
	path := parquetIn(t, t.TempDir(), "sessions.parquet", []session{{[]event{{7, 8}}, map[string]int64{"a": 9}, []int64{1, 2}}})
	publish(t, "train", path).expectIDs(ids.Int64, "1", "2")
	refuse(t, 65, []string{"train", path, "--column", "events"}, `"events" holds maps or lists of structs`)
	refuse(t, 64, []string{"train", path, "--min", "edges=1"}, "edges")
}

func TestTrainExplainsABadCorpus(t *testing.T) {
	dir := t.TempDir()
	type twoLists struct {
		Viewed []int64 `parquet:"viewed,list"`
		Bought []int64 `parquet:"bought,list"`
	}
	two := parquetIn(t, dir, "two.parquet", []twoLists{{[]int64{1, 2}, []int64{3, 4}}})
	refuse(t, 65, []string{"train", two}, "--column", `"viewed"`)
	publish(t, "train", two, "--column", "BOUGHT").expectIDs(ids.Int64, "3", "4")

	blank := parquetIn(t, dir, "blank.parquet", []history[string]{{Items: []string{"a", "b"}}, {Items: []string{"c", ""}}})
	refuse(t, 65, []string{"train", blank}, "blank.parquet, row 2", "empty")
	publish(t, "train", blank, "--max-bad-rows", "1").expectIDs(ids.String, "a", "b")

	refuse(t, 65, []string{"train", parquetIn(t, dir, "floats.parquet", []history[float64]{{Items: []float64{1, 2}}})}, "ids must be")
	refuse(t, 65, []string{"train", parquetIn(t, dir, "edges.parquet", []pair[int64]{{1, 2}})}, "no column holds lists")
	refuse(t, 65, []string{"train", csv(t, "a,b")}, "edges.csv")
	refuse(t, 66, []string{"train", parquetIn(t, dir, "none.parquet", []history[int64]{{}})}, "no walks")
	refuse(t, 66, []string{"train", publish(t, "embed", csv(t, "a,b")).dir}, "--keep-walks")
}

func TestTrainRefusesADamagedOutputOfWalk(t *testing.T) {
	for _, damage := range []struct {
		table string
		do    func(path string) error
		code  int
	}{
		{output.Walks, func(path string) error { return os.Truncate(path, 100) }, 65},
		{output.Graph, func(path string) error { return os.Truncate(path, 100) }, 65},
		{output.Walks, os.Remove, 66},
	} {
		corpus := publish(t, "walk", csv(t, strings.Join(ring(50), "; ")))
		files, err := filepath.Glob(filepath.Join(corpus.dir, damage.table, "*"))
		must(t, err)
		must(t, damage.do(files[0]))
		refuse(t, damage.code, []string{"train", corpus.dir}, filepath.Base(files[0]))
	}
}
