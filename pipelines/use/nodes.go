package use

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/walkbeam/walkbeam/io/fault"
	"github.com/walkbeam/walkbeam/io/table"
	"github.com/walkbeam/walkbeam/model/ids"
	"github.com/walkbeam/walkbeam/model/matrix"
)

// Nodes is the ids of a table or a graph, ready to be looked up.
type Nodes struct {
	Name string // Where they come from, for messages.
	IDs  ids.Column

	index     *ids.Index
	typeNames []string
	types     []int32 // For each row, a position in typeNames. Nil without node types.
}

// newNodes indexes ids, which must be distinct.
func newNodes(name string, column ids.Column) (*Nodes, error) {
	n, rows := &Nodes{Name: name, IDs: column, index: ids.NewIndex(column.Type())}, make([]int32, column.Len())
	if err := n.index.Add(column, rows); err != nil {
		return nil, fault.BadData.Wrap(err)
	}
	for i, row := range rows {
		if int(row) != i {
			return nil, fault.BadData.Errorf("%s has two rows for the id %s", name, quote(column.Text(i)))
		}
	}
	if column.HasNodeTypes() {
		nodeTypes, _ := column.Split()
		distinct, err := number(nodeTypes, rows)
		n.types, n.typeNames = rows, texts(distinct)
		return n, err
	}
	return n, nil
}

// number sets numbers to the positions of values among the distinct ones, which it returns in order of appearance.
func number(values ids.Column, numbers []int32) (distinct ids.Column, err error) {
	index := ids.NewIndex(values.Type())
	err = index.Add(values, numbers)
	distinct = index.IDs()
	distinct.Inner = values.Inner
	return distinct, fault.BadData.Wrap(err)
}

func texts(c ids.Column) []string {
	all := make([]string, c.Len())
	for i := range all {
		all[i] = c.Text(i)
	}
	return all
}

func quote(text string) string { return table.Quote([]byte(text)) }

// Rows returns the row of each id, and an error for one that has none. Where nodes have types, an id is
// written as in "user:7", or alone if only one type has it.
func (n *Nodes) Rows(names ...string) ([]int32, error) {
	rows, err := n.find(ids.Strings(names...))
	if i := slices.Index(rows, ids.Absent); err == nil && i >= 0 {
		err = n.unknown(names[i])
	}
	return rows, err
}

// find returns the row of each id, or [ids.Absent]. The integer 7 and the string "7" find each other.
func (n *Nodes) find(c ids.Column) ([]int32, error) {
	rows := make([]int32, c.Len())
	switch {
	case c.HasNodeTypes() && !n.IDs.HasNodeTypes():
		return nil, fault.Usage.Errorf("%s has no node types", n.Name)
	case n.IDs.HasNodeTypes() && !c.HasNodeTypes():
		return n.findInAnyType(c)
	case n.IDs.Type() == ids.Int64 && c.Type() == ids.String:
		ints, parsed := make([]int64, len(rows)), make([]bool, len(rows))
		for i := range rows {
			ints[i], parsed[i] = ids.ParseInt(c.At(i))
		}
		n.index.Find(ids.Column{Ints: ints}, rows)
		for i, ok := range parsed {
			if !ok {
				rows[i] = ids.Absent
			}
		}
	default:
		n.index.Find(c, rows)
	}
	return rows, nil
}

func (n *Nodes) findInAnyType(c ids.Column) ([]int32, error) {
	c = c.AsStrings()
	rows, found := slices.Repeat([]int32{ids.Absent}, c.Len()), make([]int32, c.Len())
	for _, name := range n.typeNames {
		plain := ids.Strings()
		for i := range rows {
			plain.AppendString([]byte(strings.TrimPrefix(string(c.At(i)), name+":")))
		}
		n.index.Find(plain.WithNodeType(name, ids.Column{}), found)
		for i, row := range found {
			if row != ids.Absent && rows[i] != ids.Absent {
				return nil, fault.BadData.Errorf("the id %s may be %s or %s; give its node type",
					quote(c.Text(i)), quote(n.IDs.Text(int(rows[i]))), quote(n.IDs.Text(int(row))))
			}
			rows[i] = max(rows[i], row)
		}
		if len(plain.Bytes) != int(c.Offsets[c.Len()]-c.Offsets[0]) { // An id may itself start like a type.
			n.index.Find(c.WithNodeType(name, ids.Column{}), found)
			for i, row := range found {
				if rows[i] == ids.Absent {
					rows[i] = row
				}
			}
		}
	}
	return rows, nil
}

// ofType returns the rows of a node type, or all rows if it is empty.
func (n *Nodes) ofType(name string) ([]int32, error) {
	rows, wanted := matrix.Every(n.IDs.Len()), int32(slices.Index(n.typeNames, name))
	switch {
	case name == "":
		return rows, nil
	case n.types == nil:
		return nil, fault.Usage.Errorf("%s has no node types, so none is %s; embed gives them with --src-type and --dst-type",
			n.Name, quote(name))
	case wanted < 0:
		hint := suggest(name, len(n.typeNames), func(i int) string { return n.typeNames[i] })
		return nil, fault.Usage.Errorf("%s has no node type %s%s", n.Name, quote(name), hint)
	}
	return slices.DeleteFunc(rows, func(row int32) bool { return n.types[row] != wanted }), nil
}

func (n *Nodes) unknown(id string) error {
	return fault.BadData.Errorf("%s has no id %s%s", n.Name, quote(id), n.suggest(id))
}

func (n *Nodes) suggest(id string) string {
	count, spell := n.IDs.Len(), n.IDs.Text
	if n.types != nil { // It may have been meant with or without its type.
		_, plain := n.IDs.Split()
		count, spell = 2*count, func(i int) string {
			if i < plain.Len() {
				return n.IDs.Text(i)
			}
			return plain.Text(i - plain.Len())
		}
	}
	return suggest(id, count, spell)
}

// suggest ends a message with the candidate that text is a misspelling of, or else with an example.
func suggest(text string, count int, candidate func(int) string) string {
	const longest = 200 // Comparing two texts costs the product of their lengths.
	_, isNumber := ids.ParseInt([]byte(text))
	folded, best, least := strings.ToLower(strings.TrimSpace(text)), "", min(2+len(text)/4, len(text), 4)
	for i := 0; i < count && len(text) <= longest && least > 0; i++ {
		other := candidate(i)
		if _, alsoNumber := ids.ParseInt([]byte(other)); isNumber && alsoNumber || len(other) > len(folded)+2*least {
			continue // One number is no misspelling of another.
		}
		if distance := levenshtein.ComputeDistance(folded, strings.ToLower(other)); distance < least {
			best, least = other, distance
		}
	}
	if best == "" {
		return fmt.Sprintf("; one that it has is %s", quote(candidate(0)))
	}
	return fmt.Sprintf("; did you mean %s?", quote(best))
}
