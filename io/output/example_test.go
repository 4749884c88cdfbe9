package output_test

import (
	"context"
	"fmt"
	"os"

	"github.com/walkbeam/walkbeam/io/output"
	"github.com/walkbeam/walkbeam/io/storage"
)

func ExampleFolder_Commit() {
	ctx := context.Background()
	dir, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(dir)
	folder, _ := output.Open(ctx, dir, "")
	_ = storage.WriteJSON(ctx, storage.Join(folder.Staged(output.Embeddings), "part.json"), "rows")
	err := folder.Close(ctx, folder.Commit(ctx, &output.Manifest{Format: output.FormatVersion, Space: "example"}))

	manifest, _ := output.ReadFinished(ctx, dir)
	fmt.Println(len(manifest.Table(dir, output.Embeddings)), err)
	// Output: 1 <nil>
}
