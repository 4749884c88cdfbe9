package corpus

import (
	"slices"

	"github.com/walkbeam/walkbeam/internal/memory"
	"github.com/walkbeam/walkbeam/io/internal/parquetfile"
	"github.com/walkbeam/walkbeam/io/table"
	"github.com/walkbeam/walkbeam/model/ids"
)

// numberer turns the pages of one split into node numbers. A dictionary's entries are numbered
// once, and not each value that refers to them.
type numberer struct {
	lookUp func(c ids.Column, numbers []int32) error
	idType ids.Type
	causes []string // A number below ids.Absent stands for one of these.

	values     ids.Column    // The current page's, or its dictionary's.
	rejected   map[int]int32 // Those of them that are no ids.
	dictionary bool          // Whether values is the dictionary.
	known      []int32       // The number of each of values.
	knownAs    []int32       // With node types, the type that it was numbered with.

	numbers        []int32
	scratch, nodes ids.Column
}

func (n *numberer) mark(cause string) int32 {
	if len(n.causes) == 0 || cause != n.causes[len(n.causes)-1] {
		n.causes = append(n.causes, cause)
	}
	return ids.Absent - int32(len(n.causes))
}

// cause says why a negative number stands for no node.
func (n *numberer) cause(number int32) string {
	if number == ids.Absent {
		return "the file changed while it was read"
	}
	return n.causes[ids.Absent-number-1]
}

// load checks a page's values, and reports whether they are other than the last page's.
func (n *numberer) load(values *table.Column, dictionary bool) (fresh bool) {
	if dictionary && n.dictionary {
		return false
	}
	n.dictionary, n.rejected = dictionary, map[int]int32{}
	n.values = values.IDs(n.idType, &n.scratch, func(i int, cause string) { n.rejected[i] = n.mark(cause) })
	n.known = memory.Resize(n.known, n.values.Len())
	return true
}

// number returns the number of each value of a page. The result is valid until the next call.
func (n *numberer) number(page *parquetfile.Page) ([]int32, error) {
	if n.load(&page.Values, page.Indexes != nil) {
		if err := n.lookUp(n.values, n.known); err != nil {
			return nil, err
		}
		for i, mark := range n.rejected {
			n.known[i] = mark
		}
	}
	if page.Indexes == nil {
		return n.known, nil
	}
	n.numbers = memory.Resize(n.numbers, len(page.Indexes))
	numbers, known := n.numbers, n.known
	for i, index := range page.Indexes {
		numbers[i] = known[index]
	}
	return numbers, nil
}

// numberTyped is number for values with node types, which are positions in names, or negative.
func (n *numberer) numberTyped(page *parquetfile.Page, types []int32, names ids.Column) ([]int32, error) {
	if n.load(&page.Values, page.Indexes != nil) {
		n.knownAs = slices.Repeat([]int32{-1}, n.values.Len())
	}
	entry := func(i int) int {
		if page.Indexes == nil {
			return i
		}
		return int(page.Indexes[i])
	}
	n.numbers = memory.Resize(n.numbers, len(types))
	n.nodes.Reset(ids.String)
	var missed []int
	for i, nodeType := range types {
		if at := entry(i); nodeType < 0 {
			n.numbers[i] = n.mark("the node type is null or no text")
		} else if n.knownAs[at] == nodeType {
			n.numbers[i] = n.known[at]
		} else if mark, bad := n.rejected[at]; bad {
			n.numbers[i] = mark
		} else {
			n.nodes.AppendNode(names.At(int(nodeType)), &n.values, at)
			missed = append(missed, i)
		}
	}
	found := make([]int32, len(missed))
	err := n.lookUp(n.nodes, found)
	for k, i := range missed {
		n.numbers[i], n.known[entry(i)], n.knownAs[entry(i)] = found[k], found[k], types[i]
	}
	return n.numbers, err
}
