package resulttable_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/walkbeam/walkbeam/io/resulttable"
	"github.com/walkbeam/walkbeam/model/ids"
)

func Example() {
	names := ids.Strings("Ada", "two\nlines", "\x1b[2J")
	t := append(resulttable.Nodes("id", names, []int32{2, 0, 1}), resulttable.Floats("score", []float32{1, 0.5, 0.25}))
	_ = resulttable.WriteText(os.Stdout, t.Whole())
	// Output:
	// id            score
	// "\x1b[2J"     1.0000
	// Ada           0.5000
	// "two\nlines"  0.2500
}

type stored struct {
	ID    int64   `parquet:"id" json:"id"`
	Type  string  `parquet:"type" json:"type"`
	Score float32 `parquet:"score" json:"score"`
}

func TestParquetAndJSONHoldTheSameRows(t *testing.T) {
	plain := ids.Column{Ints: []int64{9007199254740993, -1}}
	nodes := plain.WithNodeType(`a "user"`, ids.Column{})
	for _, count := range []int{0, 1, 70_000} {
		rows, scores, want := []int32{}, []float32{}, []stored{}
		for i := range count {
			rows, scores = append(rows, int32(i%2)), append(scores, 1/float32(i+3))
			want = append(want, stored{plain.Ints[i%2], `a "user"`, scores[i]})
		}
		table, path := append(resulttable.Nodes("id", nodes, rows), resulttable.Floats("score", scores)), filepath.Join(t.TempDir(), "x")
		if err := table.Write(t.Context(), path); err != nil {
			t.Fatal(err)
		}
		if got, err := parquet.ReadFile[stored](path); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("Parquet with %d rows: %v", count, err)
		}
		var text strings.Builder
		var got struct {
			Size int
			Rows []stored
		}
		if err := resulttable.WriteJSON(&text, map[string]any{"size": 5}, "rows", table.Whole()); err != nil {
			t.Fatal(err)
		}
		if err := json.Unmarshal([]byte(text.String()), &got); err != nil || got.Size != 5 || !reflect.DeepEqual(got.Rows, want) {
			t.Errorf("JSON with %d rows: %v", count, err)
		}
	}
}
