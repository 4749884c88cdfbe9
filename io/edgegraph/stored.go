package edgegraph

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/walkbeam/walkbeam/io/edgetable"
	"github.com/walkbeam/walkbeam/io/fault"
	"github.com/walkbeam/walkbeam/io/stagefile"
	"github.com/walkbeam/walkbeam/io/storage"
	"github.com/walkbeam/walkbeam/io/table"
	"github.com/walkbeam/walkbeam/model/graph"
	"github.com/walkbeam/walkbeam/model/ids"
)

// Stored is all the rows of an input, in files.
type Stored struct {
	Source string
	Edges  []string // Files that [stagefile.ReadEdges] reads.
	Nodes  []string // Files that [stagefile.ReadNodes] reads.
	Bad    table.BadRows
	Extent

	Directed bool // As in [Rows].
}

// Extent is what must be known of stored rows before they are opened.
type Extent struct {
	Rows, Bytes     int64
	IDType, KeyType ids.Type // How they are held.
	Weighted        bool
}

// ExtentOf returns that of some rows and the nodes that they declare.
func ExtentOf(rows edgetable.Rows) Extent {
	return Extent{
		Rows: int64(rows.Len()), Weighted: rows.Weights != nil, KeyType: rows.Keys.Type(),
		IDType: ids.Wider(ids.Wider(rows.Src.Type(), rows.Dst.Type()), rows.Nodes.Type()),
		Bytes:  rows.Src.Size() + rows.Dst.Size() + rows.Keys.Size() + rows.Nodes.Size() + 8*int64(len(rows.Weights)),
	}
}

// Add takes in the extent of more rows.
func (e *Extent) Add(more Extent) {
	e.Rows, e.Bytes, e.Weighted = e.Rows+more.Rows, e.Bytes+more.Bytes, e.Weighted || more.Weighted
	e.IDType, e.KeyType = ids.Wider(e.IDType, more.IDType), ids.Wider(e.KeyType, more.KeyType)
}

// Open maps all the rows. They are valid until release.
func (s Stored) Open(ctx context.Context) (rows Rows, release func(), err error) {
	var releases stagefile.Releases
	rows = Rows{Source: s.Source, Bad: s.Bad, Directed: s.Directed, Chunks: make([]edgetable.Rows, len(s.Edges)), Nodes: make([]ids.Column, len(s.Nodes))}
	for i := 0; i < len(s.Edges) && err == nil; i++ {
		rows.Chunks[i], err = stagefile.Hold(ctx, &releases, stagefile.ReadEdges, s.Edges[i])
	}
	for i := 0; i < len(s.Nodes) && err == nil; i++ {
		rows.Nodes[i], err = stagefile.Hold(ctx, &releases, stagefile.ReadNodes, s.Nodes[i])
	}
	if err != nil {
		releases.Release()
	}
	return rows, releases.Release, err
}

// numbered is stored rows that were numbered a group at a time, each by the ids that it has.
type numbered struct {
	dir         string
	groups      int
	nodes, keys ids.Column // Of all groups.
}

func (n *numbered) path(group int, part string) string {
	return storage.Join(n.dir, fmt.Sprintf("group-%06d-%s.arrow", group, part))
}

// number finds all ids, with groups of rows that take about so much scratch memory.
func (s Stored) number(ctx context.Context, dir string, scratch int64) (*numbered, error) {
	if len(s.Edges) == 0 {
		return nil, fault.NoInput.Errorf("%s: %w", s.Source, edgetable.ErrNoEdges)
	}
	const bytesPerRow = 160 // For its numbers, and for both ids in an index.
	perFile := min(s.Rows, ChunkRows) * (bytesPerRow + 3*s.Bytes/s.Rows)
	size := int(max(scratch/perFile, 1))
	var groups []Stored
	for files := range slices.Chunk(s.Edges, size) {
		groups = append(groups, Stored{Edges: files, Extent: s.Extent})
	}
	for files := range slices.Chunk(s.Nodes, size) {
		groups = append(groups, Stored{Nodes: files, Extent: s.Extent})
	}
	n := &numbered{dir: dir}
	n.nodes.Reset(s.IDType)
	n.keys.Reset(s.KeyType)
	for _, group := range groups {
		if err := n.add(ctx, group); err != nil {
			return n, err
		}
		if n.nodes.Size() > 2*scratch { // Merging holds them twice.
			return n, ErrNoRoom
		}
	}
	return n, nil
}

func (n *numbered) add(ctx context.Context, group Stored) error {
	rows, release, err := group.Open(ctx)
	if err != nil {
		return err
	}
	defer release()
	ends, err := n.unite(ctx, &n.nodes, "nodes", rows.ends())
	if err != nil {
		return err
	}
	keys, err := n.unite(ctx, &n.keys, "keys", rows.keys())
	if err != nil {
		return err
	}
	var all stagefile.Numbered
	for i, chunk := range rows.Chunks {
		all.Append(graph.Edges{Src: ends[2*i], Dst: ends[2*i+1], Weights: chunk.Weights, Mutual: chunk.Mutual}, keys[i], group.Weighted)
	}
	n.groups++
	return stagefile.WriteNumbered(ctx, n.path(n.groups-1, "rows"), all)
}

// unite numbers the columns of the next group, stores their ids, and adds those to all.
func (n *numbered) unite(ctx context.Context, all *ids.Column, part string, columns []ids.Column) ([][]int32, error) {
	own, numbers, err := number(ctx, append(columns, all.Slice(0, 0))) // So that the group's ids have the type of all.
	if err == nil {
		err = stagefile.WriteNodes(ctx, n.path(n.groups, part), own)
	}
	if err == nil {
		*all, err = ids.Union(*all, own)
	}
	return numbers, badIfTooMany(err)
}

// each calls use for each group, with its rows and the numbers among all ids of its nodes and its keys.
func (n *numbered) each(ctx context.Context, use func(rows stagefile.Numbered, nodes, keys []int32) error) error {
	for group := range n.groups {
		var releases stagefile.Releases
		nodes, noNodes := stagefile.Hold(ctx, &releases, stagefile.ReadNodes, n.path(group, "nodes"))
		keys, noKeys := stagefile.Hold(ctx, &releases, stagefile.ReadNodes, n.path(group, "keys"))
		rows, noRows := stagefile.Hold(ctx, &releases, stagefile.ReadNumbered, n.path(group, "rows"))
		err := cmp.Or(noNodes, noKeys, noRows)
		if err == nil {
			err = use(rows, ids.Places(nodes, n.nodes), ids.Places(keys, n.keys))
		}
		if releases.Release(); err != nil {
			return err
		}
	}
	return nil
}
