package main

import (
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	lt "github.com/walkbeam/walkbeam/internal/io/laketest"
)

func TestATableGivesTheVectorsOfItsLiveRows(t *testing.T) {
	table := lt.NewIceberg(t)
	table.Commit(
		lt.IcebergFile{Name: "1", Part: 5, Content: lt.Edges(t, "a,b; x,y; b,c; c,z")},
		lt.IcebergFile{Name: "2", Part: 6, Content: lt.Edges(t, "m,n")})
	table.Commit(lt.IcebergFile{Name: "3", Content: lt.Edges(t, "x,y"), Entry: lt.Object{"content": 2, "equality_ids": []int{1, 2}}})
	table.Commit(lt.IcebergFile{Name: "4", Part: 5, Content: lt.Edges(t, "too,late")})
	want := publish(t, "embed", csv(t, "a,b; b,c"), "--header").vectors()
	for _, runner := range []string{"direct", "prism"} {
		got := publish(t, "embed", table.Dir, "--snapshot", "2", "--where", "part=5", "--where", "dst!=z", "--runner", runner)
		if !reflect.DeepEqual(got.vectors(), want) {
			t.Errorf("%s: the vectors differ from those of the same edges in a file", runner)
		}
		if input := got.Inputs[0]; len(got.Inputs) != 1 || input.Path != table.Dir || input.Format != "iceberg" || input.Snapshot != "2" {
			t.Errorf("the manifest's inputs are %+v", got.Inputs)
		}
		if where := string(got.Settings["where"]); !strings.Contains(where, "part=5") {
			t.Errorf("the manifest's conditions are %s", where)
		}
	}
	if shown := try(t, "inspect", table.Dir).stdout; !strings.Contains(shown, "version  3") {
		t.Errorf("inspect does not show the snapshot: %s", shown)
	}
	refuse(t, 64, []string{"embed", table.Dir, "--where", "part"}, "--where")
	refuse(t, 65, []string{"embed", table.Dir, "--where", "day>1"}, `no column "day"`)
	refuse(t, 66, []string{"embed", table.Dir, "--where", "part=7"}, "no rows pass")
	refuse(t, 66, []string{"embed", table.Dir, "--snapshot", "9"}, "no snapshot 9")
}

func TestACatalogsSecretsStayOutOfTheOutput(t *testing.T) {
	metadata, err := os.ReadFile(lt.NewIceberg(t).Commit(lt.IcebergFile{Name: "1", Content: lt.Edges(t, "a,b")}))
	must(t, err)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer hush" {
			w.WriteHeader(http.StatusForbidden)
		}
		fmt.Fprintf(w, `{"metadata":%s,"config":{"s3.session-token":"hush"}}`, metadata)
	}))
	defer server.Close()
	address := "iceberg+" + server.URL + "/db.edges"
	t.Setenv("ICEBERG_TOKEN", "hush")
	got := publish(t, "embed", address)
	manifest, err := os.ReadFile(got.dir + "/run.json")
	must(t, err)
	t.Setenv("ICEBERG_TOKEN", "hush, wrong")
	denied, inline := try(t, "inspect", address), try(t, "embed", address+"?token=hush", "-o", t.TempDir())
	denied.expect(t, 77, address)
	inline.expect(t, 64, "ICEBERG_TOKEN")
	if said := string(manifest) + got.stderr + denied.stderr + inline.stderr; got.Nodes != 2 || strings.Contains(said, "hush") {
		t.Errorf("%d nodes, and all that was said: %s", got.Nodes, said)
	}
}

type session struct {
	Length int64   `parquet:"n"`
	Items  []int64 `parquet:"stored,list"`
}

func TestTrainReadsOnlyChosenRows(t *testing.T) {
	dir := t.TempDir()
	sessions := []session{{1, []int64{1, 2}}, {2, []int64{3, 4}}, {3, []int64{5, 6}}, {4, []int64{7, 8}}, {5, []int64{9, 10}}}
	parquetIn(t, dir, "day=1/0.parquet", []session{{3, []int64{20, 21}}})
	parquetIn(t, dir, "day=2/0.parquet", sessions, parquet.MaxRowsPerRowGroup(2))
	expect := func(want string, args ...string) {
		t.Helper()
		got := publish(t, append([]string{"train", dir}, args...)...)
		if nodes := fmt.Sprint(slices.Sorted(maps.Keys(got.vectors()))); nodes != want || got.Rows.Read != got.Nodes/2 {
			t.Errorf("%q: the ids are %s from %d rows, want %s", args, nodes, got.Rows.Read, want)
		}
	}
	expect("[10 7 8 9]", "--where", "day=2", "--where", "n>3")

	parquetIn(t, dir, "uncommitted.parquet", []session{{3, []int64{30, 31}}})
	lt.Write(t, dir, "vector", lt.VectorFile(t, 3))
	schema := lt.Schema("length long n 1", `items {"type":"array"} stored 2`)
	lt.Commit(t, dir, 0, lt.Protocol("deletionVectors"), lt.Metadata(schema, "name"), lt.Add("day=1/0.parquet"))
	lt.Commit(t, dir, 1, lt.Remove("day=1/0.parquet"),
		lt.Add("day=2/0.parquet", `"deletionVector":{"storageType":"p","pathOrInlineDv":"vector","offset":1,"cardinality":1}`))
	expect("[10 5 6 9]", "--column", "items", "--where", "length>=3", "--runner", "prism")
	expect("[20 21]", "--snapshot", "0")
}
