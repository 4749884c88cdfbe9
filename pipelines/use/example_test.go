package use_test

import (
	"context"
	"log"
	"os"
	"path/filepath"

	"github.com/walkbeam/walkbeam/io/resulttable"
	"github.com/walkbeam/walkbeam/io/vectortable"
	"github.com/walkbeam/walkbeam/model/ids"
	"github.com/walkbeam/walkbeam/model/matrix"
	"github.com/walkbeam/walkbeam/pipelines/use"
)

func Example() {
	check := func(err error) {
		if err != nil {
			log.Fatal(err)
		}
	}
	dir, err := os.MkdirTemp("", "example")
	check(err)
	defer os.RemoveAll(dir)
	ctx, vectors := context.Background(), matrix.New(3, 2)
	for i, vector := range [][]float32{{1, 0}, {4, 3}, {0, 1}} {
		copy(vectors.Row(i), vector)
	}
	check(vectortable.Write(ctx, filepath.Join(dir, "pets.parquet"), ids.Strings("cat", "dog", "eel"), vectors))

	table, err := use.Open(ctx, dir) // Usually the output folder of embed.
	check(err)
	answer, err := table.Similar(ctx, use.SearchParams{IDs: []string{"dog"}, K: 2})
	check(err)
	check(resulttable.WriteText(os.Stdout, answer.Parts))
	// Output:
	// id   neighbor  rank  score
	// dog  cat       1     0.8000
	// dog  eel       2     0.6000
}
