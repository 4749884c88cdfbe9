package stagefile

import (
	"context"
	"strconv"

	"github.com/walkbeam/walkbeam/io/internal/arrowfile"
	"github.com/walkbeam/walkbeam/model/collection"
	"github.com/walkbeam/walkbeam/model/ids"
)

// A set is two files: its adjacency, as any graph's, and beside it a row for each of its graphs.
const graphsSuffix = ".graphs"

// WriteSet stores s, without labels.
func WriteSet(ctx context.Context, path string, s *collection.Set) error {
	if _, err := WriteGraph(ctx, path, Graph{Graph: s.Graph, IDs: s.NodeIDs}); err != nil {
		return err
	}
	ends := column{Name: "end", Data: arrowfile.Numbers(s.Starts[1:])}
	return arrowfile.Write(ctx, path+graphsSuffix, nil, arrowfile.IDs("id", s.IDs), ends)
}

// ReadSet undoes [WriteSet].
func ReadSet(ctx context.Context, path string) (*collection.Set, func(), error) {
	s, releaseGraph, err := ReadWhole(ctx, path, ids.Column{})
	if err != nil {
		return nil, nil, err
	}
	release, err := arrowfile.Read(ctx, path+graphsSuffix, func(f arrowfile.File) {
		s.IDs, s.Starts = f.IDs("id"), append([]int64{0}, arrowfile.AsNumbers[int64](f.Column("end"))...)
	})
	if err != nil {
		releaseGraph()
		return nil, nil, err
	}
	return s, func() { release(); releaseGraph() }, nil
}

// ReadWhole reads the file of [WriteGraph] as a set of one graph with the given id.
func ReadWhole(ctx context.Context, path string, id ids.Column) (*collection.Set, func(), error) {
	g, release, err := ReadGraph(ctx, path)
	if err != nil {
		return nil, nil, err
	}
	return &collection.Set{Graph: g.Graph, IDs: id, Starts: []int64{0, int64(g.Nodes())}, NodeIDs: g.IDs}, release, nil
}

// WriteLabels stores l.
func WriteLabels(ctx context.Context, path string, l collection.Labels) error {
	return arrowfile.Write(ctx, path, map[string]string{"by_graph": strconv.FormatBool(l.ByGraph)},
		column{Name: "key", Data: arrowfile.Numbers(l.Keys)}, column{Name: "label", Data: arrowfile.Numbers(l.Values)})
}

// ReadLabels undoes [WriteLabels].
func ReadLabels(ctx context.Context, path string) (l collection.Labels, release func(), err error) {
	release, err = arrowfile.Read(ctx, path, func(f arrowfile.File) {
		l.ByGraph = f.Note("by_graph") == "true"
		l.Keys, l.Values = arrowfile.AsNumbers[int64](f.Column("key")), arrowfile.AsNumbers[int64](f.Column("label"))
	})
	return l, release, err
}

// Tallies is the pattern tallies of some graphs, end to end.
type Tallies struct {
	Exact  []int32 // For each graph, one or zero.
	Values []float64
}

// WriteTallies stores t, which must have a graph.
func WriteTallies(ctx context.Context, path string, t Tallies) error {
	return arrowfile.Write(ctx, path, nil, column{Name: "exact", Data: arrowfile.Numbers(t.Exact)},
		column{Name: "values", Data: arrowfile.Rows(len(t.Values)/len(t.Exact), t.Values)})
}

// ReadTallies undoes [WriteTallies].
func ReadTallies(ctx context.Context, path string) (t Tallies, release func(), err error) {
	release, err = arrowfile.Read(ctx, path, func(f arrowfile.File) {
		t = Tallies{arrowfile.AsNumbers[int32](f.Column("exact")), arrowfile.AsElements[float64](f.Column("values"))}
	})
	return t, release, err
}
