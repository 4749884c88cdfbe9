package main

import (
	"maps"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/walkbeam/walkbeam/model/ids"
)

func (p *published) expectIDs(idType ids.Type, want ...string) {
	p.t.Helper()
	got := slices.Sorted(maps.Keys(p.vectors()))
	if slices.Sort(want); !slices.Equal(got, want) || p.IDType != idType || p.Nodes != int64(len(want)) {
		p.t.Errorf("%d nodes with %s ids %q, want %s ids %q", p.Nodes, p.IDType, got, idType, want)
	}
}

type pair[ID any] struct {
	Src ID `parquet:"src"`
	Dst ID `parquet:"dst"`
}

func TestOtherSpellingsOfANumberAreOtherIDs(t *testing.T) {
	for _, spelling := range []string{"007", "+7", "7.0", "-0"} {
		publish(t, "embed", csv(t, spelling+",7; 7,"+spelling)).expectIDs(ids.String, spelling, "7")
	}
	publish(t, "embed", csv(t, "7,8; 8,x")).expectIDs(ids.String, "7", "8", "x")
}

func TestNamesThatLookMissingAreIDs(t *testing.T) {
	const rows = "NA,null; nan,None; N/A,NaN"
	names := []string{"NA", "null", "nan", "None", "N/A", "NaN"}
	publish(t, "embed", csv(t, rows)).expectIDs(ids.String, names...)

	refuse(t, 65, []string{"embed", csv(t, rows+"; a,")}, "edges.csv, line 5", `column "dst"`, "empty")
	skipped := publish(t, "embed", csv(t, rows+"; a,"), "--max-bad-rows", "1")
	if skipped.expectIDs(ids.String, names...); skipped.Rows.Bad != 1 || skipped.Rows.Read != 4 {
		t.Errorf("rows are %+v, want 4 read and 1 bad", skipped.Rows)
	}
	refuse(t, 65, []string{"embed", csv(t, rows+"; a,; ,b"), "--max-bad-rows", "1"}, "line 6")
}

func TestANullIDIsABadRow(t *testing.T) {
	input := parquetIn(t, t.TempDir(), "edges.parquet", []pair[*string]{{new("a"), new("b")}, {new("c"), nil}})
	refuse(t, 65, []string{"embed", input}, "edges.parquet, row 2", "null")
	publish(t, "embed", input, "--max-bad-rows", "1").expectIDs(ids.String, "a", "b")
}

func TestBadRowsAreCountedOverAllFiles(t *testing.T) {
	first, second := csv(t, "a,b; a,"), csv(t, "b,c; ,c")
	refuse(t, 65, []string{"embed", first, second, "--max-bad-rows", "1"}, "line 3")
	publish(t, "embed", first, second, "--max-bad-rows", "2").expectIDs(ids.String, "a", "b", "c")
}

func TestLongAndNegativeIntegersAreExact(t *testing.T) {
	const rows = "9007199254740992,9007199254740993; -1,9223372036854775807"
	want := []string{"9007199254740992", "9007199254740993", "-1", "9223372036854775807"}
	publish(t, "embed", csv(t, rows)).expectIDs(ids.Int64, want...)
	publish(t, "embed", csv(t, rows+"; 9223372036854775808,9223372036854775809")).
		expectIDs(ids.String, append(want, "9223372036854775808", "9223372036854775809")...)
}

func TestIDsComeBackByteForByte(t *testing.T) {
	input := file(t, "edges.csv", "\ufeffsrc,dst\r\nNew York,\"Lyon, FR\"\r\n#tag,東京\r\ncafé,cafe\r\n\u00e9,e\u0301\r\n")
	publish(t, "embed", input).expectIDs(ids.String, "New York", "Lyon, FR", "#tag", "東京", "café", "cafe", "\u00e9", "e\u0301")
}

func TestSparseHugeIDsTakeNoMoreMemory(t *testing.T) {
	allocated := func(rows string, want ...string) uint64 {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		publish(t, "embed", csv(t, rows)).expectIDs(ids.Int64, want...)
		runtime.ReadMemStats(&after)
		return after.TotalAlloc - before.TotalAlloc
	}
	dense := allocated("0,1; 1,2", "0", "1", "2")
	sparse := allocated("3,4000000000000; 4000000000000,900000000000000000", "3", "4000000000000", "900000000000000000")
	if sparse > 2*dense {
		t.Errorf("sparse ids allocated %d bytes, and dense ones %d", sparse, dense)
	}
}

func TestDeclaredStringsStayStrings(t *testing.T) {
	input := parquetIn(t, t.TempDir(), "edges.parquet", []pair[string]{{"1", "2"}, {"2", "3"}})
	publish(t, "embed", input).expectIDs(ids.String, "1", "2", "3")
	publish(t, "embed", input, "--id-type", "int64").expectIDs(ids.Int64, "1", "2", "3")
}

func TestIDTypeCanBePinned(t *testing.T) {
	publish(t, "embed", csv(t, "1,2"), "--id-type", "string").expectIDs(ids.String, "1", "2")
	refuse(t, 65, []string{"embed", csv(t, "1,2; 2,guest"), "--id-type", "int64"}, "line 3", `"guest"`)
}

func TestTheTableJoinsToItsEdges(t *testing.T) {
	testJoin(t, parquet.Int64, []pair[int64]{{10, 2}, {2, 33}})
	testJoin(t, parquet.ByteArray, []pair[string]{{"u10", "u2"}, {"u2", "u33"}})
}

func testJoin[ID comparable](t *testing.T, stored parquet.Kind, edges []pair[ID]) {
	out := publish(t, "embed", parquetIn(t, t.TempDir(), "edges.parquet", edges), "--dim", "5")
	path := filepath.Join(out.dir, out.Files[0].Path)
	rows, err := parquet.ReadFile[struct {
		ID        ID        `parquet:"id"`
		Embedding []float32 `parquet:"embedding,list"`
	}](path)
	must(t, err)
	matches := 0
	for _, row := range rows {
		for _, edge := range edges {
			if len(row.Embedding) == 5 && (row.ID == edge.Src || row.ID == edge.Dst) {
				matches++
			}
		}
	}
	if kind := storedKind(t, path, "id"); len(rows) != 3 || matches != 2*len(edges) || kind != stored {
		t.Errorf("%d rows with %s ids match %d ends, want 3 with %s ids and 4", len(rows), kind, matches, stored)
	}
}
