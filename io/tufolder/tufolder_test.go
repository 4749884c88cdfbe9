package tufolder

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/walkbeam/walkbeam/io/edgetable"
	"github.com/walkbeam/walkbeam/io/fault"
	"github.com/walkbeam/walkbeam/io/source"
	"github.com/walkbeam/walkbeam/io/storage"
)

func TestFindLeavesOtherFilesAlone(t *testing.T) {
	for _, names := range [][]string{{"site_A.txt", "site_B.txt"}, {"east_A.txt", "west_A.txt"}, {"edges.csv"}} {
		var files []source.Input
		for _, name := range names {
			files = append(files, source.Input{Entry: storage.Entry{Path: "in/" + name}})
		}
		if d, err := Find(files, true); d != nil || err != nil {
			t.Errorf("%q gives %v, %v", names, d, err)
		}
	}
}

// Whatever the files hold, an edge that is read lies within its graph, and an error blames the input.
func FuzzRead(f *testing.F) {
	f.Add("1, 2\n2, 1\n3, 3\n", "1\n1\n2\n", "0\n1\n0\n")
	f.Add("1, 3\n", "1\n\n2\n", "")
	f.Add("9223372036854775807, -1\n", "1\r\n", "a, b\r\n")
	f.Fuzz(func(t *testing.T, edges, indicator, labels string) {
		var files []source.Input
		dir := t.TempDir()
		for name, content := range map[string]string{"A": edges, "graph_indicator": indicator, "node_labels": labels} {
			path := filepath.Join(dir, "X_"+name+".txt")
			if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
				t.Fatal(err)
			}
			files = append(files, source.Input{Entry: storage.Entry{Path: path, Bytes: int64(len(content))}})
		}
		d, err := Find(files, true)
		if err != nil {
			t.Fatal(err)
		}
		_, graphs, err := d.Nodes(t.Context())
		if err == nil {
			_, err = d.ReadEdges(t.Context(), graphs, 0, func(rows edgetable.Rows) error {
				for i, graph := range rows.Keys.Ints {
					if graphs.Ints[rows.Src.Ints[i]-1] != graph || graphs.Ints[rows.Dst.Ints[i]-1] != graph {
						t.Errorf("edge %d is not within graph %d", i, graph)
					}
				}
				return nil
			})
		}
		if err == nil {
			_, err = d.NodeLabels(t.Context())
		}
		if kind := fault.KindOf(err); err != nil && kind != fault.BadData && kind != fault.NoInput {
			t.Errorf("%s: %v", kind, err)
		}
	})
}
