package edges

import (
	"github.com/walkbeam/walkbeam/io/edgegraph"
	"github.com/walkbeam/walkbeam/io/output"
)

// Building says how a graph or a knowledge graph is built from shards. None of it changes the result.
type Building struct {
	Dir string // Where the graph goes. Every worker must reach it. Required.

	// Rows that do not fit in the worker's memory are sorted in files below Scratch, or else below Dir.
	// Outside has that done even if they fit.
	Scratch string
	Outside bool

	// Measure makes a graph that does not fit no error. It is then described by its size alone.
	Measure bool
}

// Built is what is known of a graph or a knowledge graph.
type Built struct {
	output.Facts
	Size    edgegraph.Size
	Digest  string // Empty if it did not fit.
	LastBad string
}
