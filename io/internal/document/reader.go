package document

import (
	"cmp"
	"errors"
	"strings"

	"github.com/walkbeam/walkbeam/io/internal/text"
	"github.com/walkbeam/walkbeam/io/table"
)

// reader turns edges into rows.
type reader struct {
	findings
	columns  []int
	rows     *text.Rows
	yield    func(*table.Batch) error
	nodes    map[string]*node
	declared []*node
}

type node struct {
	name              []byte
	declared, hasEdge bool
}

func (r *reader) Direction(table.Presence) {}

func (r *reader) Node(_ int64, id, label []byte) error {
	if n := r.node(id); !n.declared {
		if n.declared, r.declared = true, append(r.declared, n); r.Labeled {
			n.name = append(n.name[:0], label...)
		}
	}
	return nil
}

func (r *reader) node(id []byte) *node {
	n := r.nodes[string(id)]
	if n == nil {
		n = &node{name: append([]byte(nil), id...)}
		r.nodes[string(id)] = n
	}
	return n
}

func (r *reader) Edge(e *Edge) error {
	ends, fault := [2][]byte{e.Src, e.Dst}, e.Fault
	if r.Nodes > 0 && fault == "" && len(e.Src) > 0 && len(e.Dst) > 0 {
		for i, id := range ends {
			n := r.node(id)
			if ends[i], n.hasEdge = n.name, true; r.Labeled && !n.declared {
				fault = "no node has the id " + table.Quote(id)
			}
		}
	}
	if fault != "" {
		r.rows.Reject(e.Line, fault)
		return r.rows.FlushIfFull(r.yield)
	}
	for i, column := range r.columns {
		if column < len(ends) {
			text.Put(&r.rows.Columns[i], ends[column])
		} else {
			putAttribute(&r.rows.Columns[i], r.Attributes[column-len(ends)], e.Attributes)
		}
	}
	if r.Mixed && cmp.Or(e.Directed, r.Default) == table.No {
		r.rows.MarkMutual()
	}
	r.rows.End(e.Line)
	return r.rows.FlushIfFull(r.yield)
}

func putAttribute(c *table.Column, name string, attributes []Attribute) {
	for i := len(attributes) - 1; i >= 0; i-- {
		if string(attributes[i].Name) == name {
			text.Put(c, attributes[i].Value)
			return
		}
	}
	if strings.EqualFold(name, "weight") { // Gephi, Pajek and NetworkX leave out a weight of one.
		text.Put(c, []byte("1"))
	} else {
		text.PutNull(c)
	}
}

// finish adds the nodes that no edge has named.
func (r *reader) finish() error {
	for _, n := range r.declared {
		if !n.hasEdge {
			text.Put(&r.rows.Nodes[0], n.name)
			if err := r.rows.FlushIfFull(r.yield); err != nil {
				return err
			}
		}
	}
	return r.rows.Flush(r.yield)
}

// readLabels reads as far as the last node.
func (r *reader) readLabels(f *text.File, parse Parser) error {
	if err := parse(f, nodesOnly{r}); !errors.Is(err, errAllNodes) {
		return err
	}
	return nil
}

var errAllNodes = errors.New("all nodes are read")

type nodesOnly struct{ *reader }

func (nodesOnly) Edge(*Edge) error { return nil }

func (r nodesOnly) Node(line int64, id, label []byte) error {
	if err := r.reader.Node(line, id, label); err != nil || len(r.declared) < r.Nodes {
		return err
	}
	return errAllNodes
}
