package document

import (
	"cmp"
	"fmt"

	"github.com/walkbeam/walkbeam/io/internal/text"
	"github.com/walkbeam/walkbeam/io/table"
)

// maxAttributes is the most names that the attributes of a file's edges can have.
const maxAttributes = 10_000

// findings is what the first reading of a file tells the second.
type findings struct {
	Attributes []string
	Nodes      int  // How many are declared.
	Labeled    bool // Whether each has a label of its own, which then is its id.
	Default    table.Presence
	Mixed      bool // Whether some edges are directed and some are not.
}

type survey struct {
	findings
	edges      int
	attributes map[string]bool
	directions map[table.Presence]bool
	labelOf    map[string]string
	labels     map[string]bool
}

func newSurvey() *survey {
	return &survey{
		attributes: map[string]bool{}, directions: map[table.Presence]bool{}, labelOf: map[string]string{}, labels: map[string]bool{},
	}
}

func (s *survey) Direction(directed table.Presence) { s.Default = directed }

func (s *survey) Node(line int64, id, label []byte) error {
	if len(id) == 0 {
		return text.ErrorAt(line, "a node has no id")
	}
	if earlier, ok := s.labelOf[string(id)]; ok && earlier != string(label) {
		return text.ErrorAt(line, "two nodes have the id %s", table.Quote(id))
	}
	name := string(label)
	if s.labelOf[string(id)] = name; name != "" {
		s.labels[name] = true
	}
	return nil
}

func (s *survey) Edge(e *Edge) error {
	s.edges++
	s.directions[e.Directed] = true
	for _, a := range e.Attributes {
		if len(a.Name) > 0 && !s.attributes[string(a.Name)] {
			s.attributes[string(a.Name)], s.Attributes = true, append(s.Attributes, string(a.Name))
		}
	}
	if len(s.Attributes) > maxAttributes {
		return text.ErrorAt(e.Line, "edges have more than the limit of %d attributes", maxAttributes)
	}
	return nil
}

// layout completes the findings, and describes the table.
func (s *survey) layout() table.Layout {
	has := map[table.Presence]bool{}
	for directed := range s.directions {
		has[cmp.Or(directed, s.Default)] = true
	}
	s.Mixed = has[table.Yes] && has[table.No]
	s.Nodes = len(s.labelOf)
	s.Labeled = s.Nodes > 0 && len(s.labels) == s.Nodes

	layout := table.Layout{Header: table.Yes, Fields: text.Fields(append([]string{"src", "dst"}, s.Attributes...)...)}
	if has[table.Yes] {
		layout.Directed = table.Yes
	} else if has[table.No] {
		layout.Directed = table.No
	}
	if !s.Labeled && len(s.labels) > 0 {
		layout.Notices = []string{fmt.Sprintf("%d nodes have %d distinct labels, so their ids are read instead", s.Nodes, len(s.labels))}
	}
	return layout
}
