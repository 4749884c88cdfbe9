package stage_test

import (
	"context"
	"fmt"
	"os"

	"github.com/walkbeam/walkbeam/transforms/stage"
)

func ExampleOnce() {
	ctx := context.Background()
	dir, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(dir)
	for range 2 {
		record, _ := stage.Once(ctx, stage.Receipts(dir), "shard", func(context.Context) (int, error) {
			fmt.Println("working")
			return 42, nil
		})
		fmt.Println(record)
	}
	// Output:
	// working
	// 42
	// 42
}
