package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/walkbeam/walkbeam/model/ids"
)

func TestNodeTypesKeepEqualIDsApart(t *testing.T) {
	input := parquetIn(t, t.TempDir(), "edges.parquet", []pair[int64]{{7, 7}, {8, 7}})
	out := publish(t, "embed", input, "--src-type", "user", "--dst-type", "item", "--keep-walks")
	out.expectIDs(ids.Int64, "user:7", "user:8", "item:7")
	for _, walk := range out.walks() {
		for i := 1; i < len(walk); i++ {
			if strings.HasPrefix(walk[i], "user:") == strings.HasPrefix(walk[i-1], "user:") {
				t.Fatalf("the walk %q does not go back and forth between the types", walk)
			}
		}
	}
	table := filepath.Join(out.dir, out.Files[0].Path)
	if id, nodeType := storedKind(t, table, "id"), storedKind(t, table, "type"); id != parquet.Int64 || nodeType != parquet.ByteArray {
		t.Errorf("id is stored as %s and type as %s", id, nodeType)
	}
}

func TestNodeTypesShareOneIDType(t *testing.T) {
	typed := []string{"embed", "--src-type", "user", "--dst-type", "item"}
	publish(t, append(typed, csv(t, "7,7"), csv(t, "7,a:b"))...).expectIDs(ids.String, "user:7", "item:7", "item:a:b")
	publish(t, "embed", csv(t, "7,7; 8,7"), "--src-type", "user", "--dst-type", "user").expectIDs(ids.Int64, "user:7", "user:8")
}

func TestTrainReadsTypesBesideAWalkColumn(t *testing.T) {
	type row struct {
		Walk  []int32  `parquet:"walk,list"`
		Types []string `parquet:"types,list"`
	}
	rows := []row{{[]int32{7, 7, 8}, []string{"user", "item", "user"}}, {}, {[]int32{8, 7}, []string{"item", "user"}}}
	dir := t.TempDir()
	for _, encoding := range []parquet.WriterOption{parquet.PageBufferSize(16), parquet.DefaultEncoding(&parquet.RLEDictionary)} {
		publish(t, "train", parquetIn(t, dir, "walks.parquet", rows, encoding)).expectIDs(ids.Int64, "user:7", "user:8", "item:7", "item:8")
	}
	rows[0].Types, rows[2].Types = rows[2].Types, rows[0].Types
	refuse(t, 65, []string{"train", parquetIn(t, dir, "ragged.parquet", rows)}, "ragged.parquet", "types")
}
