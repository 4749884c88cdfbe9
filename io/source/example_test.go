package source_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/walkbeam/walkbeam/io/internal/delimited"
	"github.com/walkbeam/walkbeam/io/source"
	"github.com/walkbeam/walkbeam/io/table"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func Example() {
	ctx, dir := context.Background(), must(os.MkdirTemp("", "clicks"))
	defer os.RemoveAll(dir)
	for _, day := range []string{"day=2026-12-31", "day=2027-01-01"} {
		must(0, os.Mkdir(filepath.Join(dir, day), 0o777))
		must(0, os.WriteFile(filepath.Join(dir, day, "0.csv"), []byte("user,seconds\nann,5\nbob,50\n"), 0o666))
	}

	inputs := must(source.Find(ctx, []string{dir}))
	set := must(source.Open(ctx, inputs, source.Selection{Where: []string{"day>=2027-01-01", "seconds>10"}}))
	for _, file := range set.Files {
		format, hints := delimited.Format{}, table.Hints{}
		view := must(file.View(must(format.Describe(ctx, file.Path, hints))))
		for _, part := range view.Parts {
			must(0, view.Query(0, 2).Scan(ctx, format, file.Path, hints, part, func(b *table.Batch) error {
				fmt.Println(b.Rows, b.Place(0), b.Columns[0].Text(0), b.Columns[1].Text(0))
				return nil
			}))
		}
	}
	// Output: 1 line 3 bob 2027-01-01
}
