package corpus_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/walkbeam/walkbeam/io/corpus"
	"github.com/walkbeam/walkbeam/model/ids"
	"github.com/walkbeam/walkbeam/model/walk"
)

func ExampleWriter_Write() {
	ctx := context.Background()
	dir, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(dir)
	var written walk.Batch
	written.Append([]int32{1, 0, 1})
	writer, _ := corpus.NewWriter(ids.Strings("a", "b"))
	split, _ := writer.Write(ctx, filepath.Join(dir, "walks.parquet"), slices.Values([]*walk.Batch{&written}))

	index := ids.NewIndex(split.IDType)
	reader := corpus.Reader{Number: index.Add}
	for batch, err := range reader.Walks(ctx, split) {
		if err != nil {
			fmt.Println(err)
			return
		}
		for i, nodes := 0, index.IDs(); i < len(batch.Nodes); i++ {
			fmt.Print(nodes.Text(int(batch.Nodes[i])))
		}
	}
	// Output: bab
}
