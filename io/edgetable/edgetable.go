// Package edgetable reads tables of edges: it finds each file's format and columns, and checks the rows.
package edgetable

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/walkbeam/walkbeam/io/source"
	"github.com/walkbeam/walkbeam/io/table"
	"github.com/walkbeam/walkbeam/model/ids"
)

// NoWeight as [Options.Weight] reads the edges without weights.
const NoWeight = "none"

// Shape is what a row stands for.
type Shape string

// The shapes. The key of a row is a third column of ids.
const (
	Edges   Shape = ""        // An edge of the one graph.
	Triples Shape = "triples" // A fact, whose key is its relation. It has no weight.
	Graphs  Shape = "graphs"  // An edge of the graph that its key names, if there is such a column.
)

// Options says how to read edges. The zero value finds everything out from the files.
type Options struct {
	Shape Shape `json:"shape,omitempty"`

	// Each of these is a column's name, in any letter case, or its position from 1.
	Src      string `json:"src,omitempty"`
	Dst      string `json:"dst,omitempty"`
	Weight   string `json:"weight,omitempty"`
	Relation string `json:"relation,omitempty"` // For [Triples].
	Graph    string `json:"graph,omitempty"`    // For [Graphs].

	// SrcType and DstType are the node types of the two ends: both, or neither.
	SrcType string `json:"src_type,omitempty"`
	DstType string `json:"dst_type,omitempty"`

	// Undirected sets aside the direction that a format declares. See [Plan.Directed].
	Undirected bool `json:"undirected,omitempty"`

	Format     string         `json:"format,omitempty"`  // One of [Formats].
	Header     table.Presence `json:"header,omitempty"`  // Whether text files have one.
	IDType     ids.Type       `json:"id_type,omitempty"` // Pins the type of nodes' ids.
	MaxBadRows int64          `json:"max_bad_rows"`      // How many may be skipped.

	source.Selection

	Inputs []Own `json:"inputs,omitempty"` // If set, one for each input path.
}

// Validate reports an option that is out of range.
func (o Options) Validate() error {
	if o.Inputs != nil {
		return o.validateInputs()
	}
	_, known := formats[o.Format]
	switch {
	case !known && o.Format != "":
		return fmt.Errorf("format must be one of %s, not %q", strings.Join(Formats(), ", "), o.Format)
	case o.Shape != Edges && o.Shape != Triples && o.Shape != Graphs:
		return fmt.Errorf("unknown shape %q", o.Shape)
	case o.Relation != "" && o.Shape != Triples:
		return errors.New("only triples have a relation column")
	case o.Graph != "" && o.Shape != Graphs:
		return errors.New("only a table of many graphs has a graph column")
	case o.Shape == Triples && o.Weight != "" && o.Weight != NoWeight:
		return errors.New("triples have no weight")
	case (o.SrcType == "") != (o.DstType == ""):
		return errors.New("--src-type and --dst-type go together")
	case !utf8.ValidString(o.SrcType) || !utf8.ValidString(o.DstType):
		return errors.New("a node type must be UTF-8 text")
	}
	return errors.Join(table.ValidateRules(o.IDType, o.MaxBadRows), o.Selection.Validate())
}
