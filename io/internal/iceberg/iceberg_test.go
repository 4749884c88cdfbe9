package iceberg_test

import (
	"bytes"
	"compress/gzip"
	"os"
	"path/filepath"
	"strings"
	"testing"

	lt "github.com/walkbeam/walkbeam/internal/io/laketest"
	"github.com/walkbeam/walkbeam/io/edgetable"
	"github.com/walkbeam/walkbeam/io/fault"
)

var all edgetable.Options

func data(t testing.TB, name string, part int, rows string) lt.IcebergFile {
	return lt.IcebergFile{Name: name, Part: part, Content: lt.Edges(t, rows)}
}

type position struct {
	Path string `parquet:"file_path"`
	Row  int64  `parquet:"pos"`
}

func positions(t testing.TB, name string, part int, rows ...position) lt.IcebergFile {
	return lt.IcebergFile{Name: name, Part: part, Content: lt.Parquet(t, rows), Entry: lt.Object{"content": 1}}
}

func equalities(name string, part int, content []byte, ids ...int) lt.IcebergFile {
	return lt.IcebergFile{Name: name, Part: part, Content: content, Entry: lt.Object{"content": 2, "equality_ids": ids}}
}

func rename(table *lt.Iceberg, src, dst string) {
	table.Metadata["current-schema-id"] = 1
	table.Metadata["schemas"] = []lt.Object{lt.IcebergSchema(0, "src", "dst", "part"), lt.IcebergSchema(1, src, dst, "part")}
}

func TestWaysToNameATable(t *testing.T) {
	table := lt.NewIceberg(t)
	first := table.Commit(data(t, "1", 0, "a,b"))
	table.Commit(data(t, "2", 0, "b,c"), lt.IcebergFile{Name: "3", Content: lt.Edges(t, "x,y"), Removed: true})
	for _, path := range []string{table.Dir, "file://" + table.Dir, filepath.Dir(table.Dir)} {
		if input := lt.Expect(t, "a,b; b,c", all, path).Inputs[0]; input.Format != "iceberg" || input.Snapshot != "2" || input.Files != 2 {
			t.Errorf("the input is %+v", input)
		}
	}
	lt.Expect(t, "a,b", all, first)
	lt.Expect(t, "a,b", all, "file://"+first)
	lt.Refuse(t, fault.BadData, all, table.Dir+"/data", "iceberg table in "+table.Dir)

	moved := filepath.Join(t.TempDir(), "moved")
	lt.Must(t, os.Rename(table.Dir, moved))
	lt.Expect(t, "a,b; b,c", all, moved)
	t.Chdir(moved)
	lt.Expect(t, "a,b", all, "metadata/v1.metadata.json")
}

func TestTheCurrentMetadataFile(t *testing.T) {
	table := lt.NewIceberg(t)
	old, err := os.ReadFile(table.Commit(data(t, "1", 0, "a,b")))
	lt.Must(t, err)
	table.Commit(data(t, "2", 0, "b,c"))
	hint := lt.Write(t, table.Dir, "metadata/version-hint.text", "1") // A hint may lag.
	lt.Expect(t, "a,b; b,c", all, table.Dir)
	lt.Write(t, table.Dir, "metadata/version-hint.text", "3")
	lt.Refuse(t, fault.NoInput, all, table.Dir, "missing")
	lt.Must(t, os.Remove(hint))

	var zipped bytes.Buffer
	w := gzip.NewWriter(&zipped)
	_, _ = w.Write(old)
	lt.Must(t, w.Close())
	lt.Write(t, table.Dir, "metadata/00010-a.gz.metadata.json", zipped.Bytes())
	if notices := lt.Expect(t, "a,b", all, table.Dir).Notices; !strings.Contains(notices[0], "00010-a") {
		t.Errorf("the notices are %q", notices)
	}
	lt.Write(t, table.Dir, "metadata/00010-b.metadata.json", old)
	lt.Refuse(t, fault.BadData, all, table.Dir, "cannot tell", "00010-a", "00010-b")
	lt.Write(t, table.Dir, "metadata/version-hint.text", "00010-b")
	lt.Expect(t, "a,b", all, table.Dir)
}

func TestSnapshotsKeepTheirSchemas(t *testing.T) {
	table := lt.NewIceberg(t)
	table.Commit(data(t, "1", 0, "a,b"))
	rename(table, "dst", "src")
	table.Metadata["refs"] = lt.Object{"old": lt.Object{"snapshot-id": 1, "type": "tag"}, "side": lt.Object{"snapshot-id": 1, "type": "branch"}}
	table.Commit(data(t, "2", 0, "b,c"))
	for name, want := range map[string]string{"": "b,a; c,b", "1": "a,b", "old": "a,b", "side": "b,a", "1970-01-02T23:00": "a,b"} {
		lt.Expect(t, want, lt.At(name), table.Dir)
	}
	for _, name := range []string{"7", "nightly", "1970-01-01"} {
		lt.Refuse(t, fault.NoInput, lt.At(name), table.Dir, name)
	}
	table.Metadata["current-snapshot-id"] = -1
	lt.Refuse(t, fault.NoInput, all, table.Commit(), "no snapshot")
}

func TestPositionDeletes(t *testing.T) {
	table := lt.NewIceberg(t)
	table.Commit(data(t, "1", 5, "a,b; b,c; c,d; d,e"), data(t, "2", 5, "m,n; n,o"), positions(t, "same commit", 5, position{table.URI("1"), 1}))
	table.Commit(positions(t, "later", 5, position{table.URI("1"), 3}, position{table.URI("2"), 0}, position{table.URI("3"), 0}))
	table.Commit(data(t, "3", 5, "x,y"))
	lt.Expect(t, "a,b; c,d; n,o; x,y", all, table.Dir)
	lt.Expect(t, "c,d", lt.Where("src>b", "src<m"), table.Dir)

	table.Metadata["format-version"] = 3
	rename(table, "user", "dst")
	table.Commit(lt.IcebergFile{Name: "vector", Part: 5, Content: lt.VectorFile(t, 0, 1, 3), Entry: lt.Object{
		"content": 1, "file_format": "PUFFIN", "record_count": 3, "referenced_data_file": table.URI("1"), "content_offset": 1,
	}})
	lt.Expect(t, "c,d; n,o; x,y", edgetable.Options{Src: "user"}, table.Dir)
}

func TestEqualityDeletes(t *testing.T) {
	table := lt.NewIceberg(t)
	table.Commit(data(t, "1", 5, "a,b; b,c; ab,c"), data(t, "2", 6, "b,c; m,n"))
	table.Commit(equalities("in one partition", 5, lt.Edges(t, "b,c; a,bc; p,q"), 1, 2), data(t, "3", 5, "p,q"))
	lt.Expect(t, "a,b; ab,c; b,c; m,n; p,q", all, table.Dir)

	rename(table, "source", "target")
	table.Commit(equalities("in all", 0, lt.Edges(t, "_,c"), 2))
	table.Commit(data(t, "4", 6, "z,c"))
	lt.Expect(t, "a,b; m,n; p,q; z,c", all, table.Dir)

	type part struct {
		Part *int64 `parquet:"part,optional,id(3)"`
	}
	table.Commit(data(t, "5", 0, "no,part"))
	table.Commit(equalities("by partition value or null", 0, lt.Parquet(t, []part{{new(int64(6))}, {nil}}), 3))
	lt.Expect(t, "a,b; p,q", all, table.Dir)
}

func TestEqualityDeletesOnADroppedColumn(t *testing.T) {
	type row struct {
		lt.Edge
		Part int32 `parquet:"part,id(3)"`
	}
	table := lt.NewIceberg(t)
	table.Commit(lt.IcebergFile{Name: "1", Content: lt.Parquet(t, []row{{lt.Edge{Src: "a", Dst: "b"}, 1}, {lt.Edge{Src: "b", Dst: "c"}, 2}})})
	rename(table, "src", "dst")
	narrow := table.Metadata["schemas"].([]lt.Object)[1]
	narrow["fields"] = narrow["fields"].([]lt.Object)[:2]
	table.Commit(equalities("deletes", 0, lt.Parquet(t, []row{{Part: 2}}), 3))
	lt.Expect(t, "a,b", all, table.Dir)
}

func TestNameMappingDefaultsAndBareUUIDs(t *testing.T) {
	table := lt.NewIceberg(t)
	table.Metadata["schemas"] = []lt.Object{{"fields": []lt.Object{
		{"id": 1, "name": "src", "type": "uuid"}, {"id": 2, "name": "dst", "type": "string", "initial-default": "hub"},
	}}}
	table.Commit(lt.IcebergFile{Name: "1", Content: lt.Parquet(t, []struct{ Old []byte }{{bytes.Repeat([]byte{0xab}, 16)}})})
	lt.Refuse(t, fault.BadData, all, table.Dir, "no field ids")
	table.Metadata["properties"] = lt.Object{"schema.name-mapping.default": `[{"field-id":1,"names":["older","Old"]}]`}
	lt.Expect(t, "abababab-abab-abab-abab-abababababab,hub", all, table.Commit())
}

func TestPartitionsAndBoundsSkipFiles(t *testing.T) {
	table := lt.NewIceberg(t)
	bound := func(text string) []lt.Object { return []lt.Object{{"key": 1, "value": []byte(text)}} }
	table.Commit(data(t, "1", 5, "a,b"),
		lt.IcebergFile{Name: "unreadable", Part: 6, Entry: lt.Object{"lower_bounds": bound("m"), "upper_bounds": bound("p")}})
	lt.Expect(t, "a,b", lt.Where("part!=6"), table.Dir)
	lt.Expect(t, "a,b", lt.Where("src<m"), table.Dir)
	lt.Refuse(t, fault.BadData, lt.Where("src<=m"), table.Dir, "unreadable")
	lt.Expect(t, "5,b", edgetable.Options{Src: "part", Selection: lt.Where("part=5").Selection}, table.Dir)
}

func TestUnsupportedFeaturesAreRefusedByName(t *testing.T) {
	for name, entry := range map[string]lt.Object{
		`format "ORC"`:                {"file_format": "ORC"},
		`format "AVRO"`:               {"file_format": "AVRO", "content": 1},
		"encryption":                  {"key_metadata": []byte("key")},
		"content of type 7":           {"content": 7},
		"equality deletes on field 9": {"content": 2, "equality_ids": []int{9}},
		"hdfs://":                     {"file_path": "hdfs://cluster/1"},
	} {
		table := lt.NewIceberg(t)
		lt.Refuse(t, fault.BadData, all, table.Commit(lt.IcebergFile{Name: "1", Entry: entry}), name, "not supported")
	}
	table := lt.NewIceberg(t)
	table.Metadata["format-version"] = 4
	lt.Refuse(t, fault.BadData, all, table.Commit(), "version 4", "not supported")
}

func TestDamagedTables(t *testing.T) {
	table := lt.NewIceberg(t)
	metadata := table.Commit(data(t, "data.parquet", 0, "a,b; b,c"), positions(t, "deletes.parquet", 0, position{table.URI("data.parquet"), 0}))
	for _, file := range []string{"data/deletes.parquet", "data/data.parquet", "metadata/data.parquet.avro", "metadata/snap-1.avro"} {
		lt.RefuseDamage(t, table.Dir, filepath.Join(table.Dir, file))
	}
	lt.RefuseDamage(t, metadata, metadata)
	lt.Must(t, os.Rename(metadata, metadata+".gone"))
	lt.Refuse(t, fault.NoInput, all, table.Dir, "metadata file is missing")
	lt.Must(t, os.Rename(metadata+".gone", metadata))

	dropBlocks(t, table.Dir, "metadata/deletes.parquet.avro")
	lt.Refuse(t, fault.BadData, all, table.Dir, "deletes.parquet.avro", "fewer files")
}

func TestManifestListCutBetweenBlocks(t *testing.T) {
	table := lt.NewIceberg(t)
	table.Summary = lt.Object{"total-data-files": "1", "total-delete-files": "0"}
	table.Commit(data(t, "data.parquet", 0, "a,b; b,c"))
	if rows, _, err := lt.Read(t, all, table.Dir); err != nil || rows != "a,b; b,c" {
		t.Fatalf("the whole table gives %q, %v", rows, err)
	}
	dropBlocks(t, table.Dir, "metadata/snap-1.avro")
	lt.Refuse(t, fault.BadData, all, table.Dir, "snap-1.avro", "cut short")
}

// dropBlocks leaves an Avro file well formed, but with no records.
func dropBlocks(t *testing.T, dir, name string) {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(dir, name))
	lt.Must(t, err)
	syncMarker := content[len(content)-16:]
	lt.Write(t, dir, name, content[:bytes.Index(content, syncMarker)+len(syncMarker)])
}

func FuzzMetadata(f *testing.F) {
	table := lt.NewIceberg(f)
	table.Commit(data(f, "1", 5, "a,b; b,c"))
	path := table.Commit(equalities("2", 5, lt.Edges(f, "a,b"), 1))
	seed, err := os.ReadFile(path)
	lt.Must(f, err)
	const folder = "@" // The only one that the input can name.
	f.Add(strings.NewReplacer("file:"+table.Dir+"/metadata/", folder, "file:"+table.Dir, "").Replace(string(seed)))
	f.Fuzz(func(t *testing.T, metadata string) {
		if strings.Contains(metadata, "/") || strings.Contains(metadata, `\u`) {
			t.Skip("it could name files outside the folder")
		}
		lt.Must(t, os.WriteFile(path, []byte(strings.ReplaceAll(metadata, folder, table.Dir+"/metadata/")), 0o666))
		if rows, _, err := lt.Read(t, lt.Where("part=5"), path); err == nil && strings.Count(rows, ";") > 1 {
			t.Errorf("read %q, which is more than the table has", rows)
		}
	})
}
