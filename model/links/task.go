package links

import (
	"errors"
	"math/rand/v2"

	"github.com/walkbeam/walkbeam/model/graph"
	"github.com/walkbeam/walkbeam/model/matrix"
)

// ErrNoNegatives reports a graph in which every pair that could be an edge is one.
var ErrNoNegatives = errors.New("nearly every pair of nodes is an edge, so there are no pairs to tell the edges from")

// Task is a graph to learn from, and edges to find that it lacks.
type Task struct {
	known   *graph.Graph
	hidden  []Pair
	isEdge  map[Pair]bool // Of hidden, the lower node first.
	types   []int32
	ofType  [][]int32 // The nodes that have an edge.
	degrees []int
}

// NewTask prepares to find hidden, whose pairs are distinct and not in known. types numbers the type of
// each node from zero, or is nil if all have the same.
func NewTask(known *graph.Graph, hidden []Pair, types []int32) *Task {
	t := &Task{known: known, hidden: hidden, isEdge: map[Pair]bool{}, types: types, degrees: make([]int, known.Nodes())}
	if types == nil {
		t.types = make([]int32, known.Nodes())
	}
	for _, p := range hidden {
		t.isEdge[p.Ascending()] = true
	}
	for _, p := range Pairs(known) {
		t.degrees[p.Src]++
		t.degrees[p.Dst]++
	}
	for v, nodeType := range t.types {
		for int(nodeType) >= len(t.ofType) {
			t.ofType = append(t.ofType, nil)
		}
		if t.degrees[v] > 0 { // A node with no edge has no vector, and would be too easy a negative.
			t.ofType[nodeType] = append(t.ofType[nodeType], int32(v))
		}
	}
	return t
}

// Ascending returns p with its lower node first.
func (p Pair) Ascending() Pair { return Pair{min(p.Src, p.Dst), max(p.Src, p.Dst)} }

// Examples is edges, and about as many pairs that are none, with ends of the same types.
type Examples struct{ Positives, Negatives []Pair }

// Training draws examples from the known graph alone, so nothing of the hidden edges reaches a classifier.
func (t *Task) Training(most int, seed uint64) (Examples, error) {
	return t.examples(Pairs(t.known), most, rand.New(rand.NewPCG(seed, 1)), func(p Pair) bool { return Linked(t.known, p) })
}

// Test draws examples from the hidden edges. Its negatives are neither known nor hidden edges.
func (t *Task) Test(most int, seed uint64) (Examples, error) {
	return t.examples(t.hidden, most, rand.New(rand.NewPCG(seed, 2)), func(p Pair) bool {
		return Linked(t.known, p) || t.isEdge[p.Ascending()]
	})
}

func (t *Task) examples(edges []Pair, most int, rng *rand.Rand, taken func(Pair) bool) (e Examples, err error) {
	const tries = 200
	orient := func(p Pair) Pair { // Alike for both sides, lest the order of the ends give them away.
		if t.known.Directed {
			return p
		}
		return p.Ascending()
	}
	for _, edge := range matrix.Sample(edges, most, rng.Uint64()) {
		e.Positives = append(e.Positives, orient(edge))
		sources, destinations := t.ofType[t.types[edge.Src]], t.ofType[t.types[edge.Dst]]
		for try := 0; try < tries && len(sources) > 0 && len(destinations) > 0; try++ {
			if p := (Pair{sources[rng.IntN(len(sources))], destinations[rng.IntN(len(destinations))]}); p.Src != p.Dst && !taken(p) {
				e.Negatives = append(e.Negatives, orient(p))
				break
			}
		}
	}
	if len(e.Negatives) == 0 {
		return Examples{}, ErrNoNegatives
	}
	return e, nil
}
