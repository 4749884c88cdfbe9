// Package source turns the paths that a user gives into rows.
package source

import (
	"context"

	"github.com/walkbeam/walkbeam/io/storage"
)

// Input is a file or a table that [Find] found.
type Input struct {
	storage.Entry
}

// Find returns what paths name, each once and sorted by path. It leaves out what [storage.Match] does.
func Find(ctx context.Context, paths []string, except ...string) (inputs []Input, err error) {
	files, err := storage.Match(ctx, paths, except...)
	for _, file := range files {
		inputs = append(inputs, Input{Entry: file})
	}
	return inputs, err
}

// Entries returns the path and size of each input.
func Entries(inputs []Input) (entries []storage.Entry) {
	for _, input := range inputs {
		entries = append(entries, input.Entry)
	}
	return entries
}
