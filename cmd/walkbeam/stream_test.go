package main

import (
	"testing"

	"github.com/walkbeam/walkbeam/model/ids"
)

func TestASparkStreamGivesOnlyItsCommittedFiles(t *testing.T) {
	dir := t.TempDir()
	for name, edge := range map[string]pair[string]{"expired": {"v", "w"}, "old": {"a", "b"}, "new": {"b", "c"}, "failed": {"x", "y"}} {
		parquetIn(t, dir, "day=1/part-"+name+".parquet", []pair[string]{edge})
	}
	for batch, name := range map[string]string{"8": "expired", "9.compact": "old", "10": "new", ".11.tmp": "failed"} {
		fileIn(t, dir, "_spark_metadata/"+batch, "v1\n"+`{"path":"file:///elsewhere/day=1/part-`+name+`.parquet","action":"add"}`)
	}
	publish(t, "embed", dir).expectIDs(ids.String, "a", "b", "c")
	fileIn(t, dir, "_spark_metadata/11", "v1\n{\"path\":")
	refuse(t, 65, []string{"embed", dir}, "_spark_metadata/11")
}
