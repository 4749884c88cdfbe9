package edgetable_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/walkbeam/walkbeam/io/edgetable"
)

func ExampleNewPlan() {
	ctx := context.Background()
	dir, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "edges.csv")
	_ = os.WriteFile(path, []byte("day,From,To\n1,a,b\n"), 0o666)
	var options edgetable.Options
	files, _ := options.Find(ctx, []string{path})
	plan, _ := edgetable.NewPlan(ctx, files, options)
	fmt.Println(plan.Splits[0].Names)
	// Output: [From To]
}
