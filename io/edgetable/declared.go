package edgetable

import (
	"cmp"
	"fmt"

	"github.com/walkbeam/walkbeam/io/fault"
	"github.com/walkbeam/walkbeam/io/table"
	"github.com/walkbeam/walkbeam/model/ids"
)

// Declared is what a file's format says of its graph, beside the rows.
type Declared struct {
	NodeTypes [2]string // Of its first two columns. The options' types come first.
	Directed  bool      // It says that some of its edges are.
	AllMutual bool      // Its edges are undirected, and another file's are not.
}

// heedDeclarations takes direction and node types from the formats that have them.
func (p *planner) heedDeclarations() error {
	first := -1
	for i, layout := range p.layouts {
		if len(layout.Parts) == 0 {
			continue
		}
		path := p.Inputs[i].Path
		if layout.Directed == table.Yes && !p.options.Undirected && !p.Directed {
			if p.Directed = true; p.options.Shape != Triples {
				p.Notices = append(p.Notices, path+": the file declares directed edges; --directed=false reads them as undirected")
			}
		}
		if first < 0 {
			if first = i; layout.NodeTypes[0] != "" && p.options.SrcType == "" {
				p.Notices = append(p.Notices, fmt.Sprintf("%s: each end has ids of its own, so nodes have the types %s and %s; "+
					"--src-type and --dst-type rename them", path, layout.NodeTypes[0], layout.NodeTypes[1]))
			}
		}
		if layout.NodeTypes != p.layouts[first].NodeTypes && p.options.SrcType == "" {
			return fault.BadData.Errorf("%s and %s do not have the same types of nodes; name them with --src-type and --dst-type",
				p.Inputs[first].Path, path)
		}
	}
	return nil
}

func (p *planner) declared(layout table.Layout) Declared {
	return Declared{NodeTypes: layout.NodeTypes, Directed: layout.Directed == table.Yes, AllMutual: p.Directed && layout.Directed == table.No}
}

// side returns which of the file's two ends is read as the given end. The user may have swapped them.
func (s Split) side(end int) int {
	if s.Query.Columns[0].Stored == 1 {
		return 1 - end
	}
	return end
}

func (s Split) nodeTypes(options Options) [2]string {
	declared := s.Declared.NodeTypes
	return [2]string{cmp.Or(s.NodeTypes[0], options.SrcType, declared[s.side(0)]), cmp.Or(s.NodeTypes[1], options.DstType, declared[s.side(1)])}
}

// nodes returns the nodes that a batch declares. They are no rows, so a bad one cannot be skipped.
func (r *reader) nodes(b *table.Batch) (all ids.Column, err error) {
	for end, nodeType := range r.types {
		declared := &b.Nodes[r.side(end)]
		if declared.Len() == 0 {
			continue
		}
		nodes := declared.IDs(r.options.IDType, new(ids.Column), func(_ int, cause string) {
			err = cmp.Or(err, fault.BadData.Errorf("%s, a node with no edge: %s", r.Path, cause))
		})
		if nodeType != "" {
			nodes = nodes.WithNodeType(nodeType, ids.Column{})
		}
		all.Append(nodes)
	}
	return all, err
}
