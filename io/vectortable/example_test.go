package vectortable_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/walkbeam/walkbeam/io/vectortable"
	"github.com/walkbeam/walkbeam/model/ids"
	"github.com/walkbeam/walkbeam/model/matrix"
)

func ExampleRead() {
	ctx := context.Background()
	dir, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(dir)
	vectors := matrix.New(2, 2)
	for i, row := range [][]float32{{1, 2}, {3, 4}} {
		copy(vectors.Row(i), row)
	}
	_ = vectortable.Write(ctx, filepath.Join(dir, "part.parquet"), ids.Strings("a", "b"), vectors)
	read, _ := vectortable.Read(ctx, dir)
	fmt.Println(read.IDs.Text(1), read.Matrix.Row(1))
	// Output: b [3 4]
}
