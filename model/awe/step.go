package awe

import (
	"math"
	"math/bits"
	"slices"

	"github.com/walkbeam/walkbeam/model/anonymous"
	"github.com/walkbeam/walkbeam/model/collection"
	"github.com/walkbeam/walkbeam/model/internal/alias"
	"github.com/walkbeam/walkbeam/model/internal/kernel"
	"github.com/walkbeam/walkbeam/model/internal/random"
	"github.com/walkbeam/walkbeam/model/matrix"
)

const (
	group     = kernel.Group // Walks that are predicted at once.
	negatives = 2 * group    // Shared by them, and weighted to stand for Params.Negatives each.
)

// runLength returns how many consecutive walks share a start node. They form a ring that holds a whole window.
func runLength(window int) int { return 1 << bits.Len(uint(2*window)) }

// source draws runs of walks from each node of a graph in turn, in a shuffled order.
type source struct {
	*anonymous.Sampler
	order  random.Stream
	nodes  int
	starts []int
}

func newSource(params Params) *source {
	return &source{
		Sampler: anonymous.NewSampler(params.Length, params.Seed), order: random.New(params.Seed, random.StartOrder, 0),
		starts: make([]int, anonymous.FlockSize/runLength(params.Window)),
	}
}

func (s *source) load(g collection.View) {
	s.Load(g)
	s.nodes = g.Nodes()
}

func (s *source) draw(number int) *[anonymous.FlockSize]uint32 {
	for i := range s.starts {
		s.starts[i] = s.order.Shuffled((number*len(s.starts)+i)%s.nodes, s.nodes)
	}
	return s.DrawFrom(int64(number), s.starts)
}

// stepper takes gradient steps. The kernel works on copies: the joined inputs, then the rows of the layer.
type stepper struct {
	Model
	params Params
	shared bool // Whether the model learns too, or only the graph's vector.
	noise  []alias.Entry

	window   kernel.Window
	rows     matrix.Matrix
	before   matrix.Matrix // The same before the step.
	targets  [group + negatives]int64
	contexts [group][]int32
	means    []float32
}

func newStepper(m Model, params Params, shared bool) *stepper {
	s := &stepper{Model: m, params: params, shared: shared, noise: make([]alias.Entry, len(m.Counts))}
	weights := make([]float64, len(m.Counts))
	for pattern, count := range m.Counts {
		weights[pattern] = math.Pow(float64(count), 0.75) // The power of Mikolov et al.
	}
	if slices.Max(weights) > 0 {
		new(alias.Builder).Fill(s.noise, weights)
	}
	s.rows, s.before = matrix.New(group+len(s.targets), m.Layer.Dim), matrix.New(group+len(s.targets), m.Layer.Dim)
	s.means = slices.Repeat([]float32{1 / float32(2*params.Window)}, 2*params.Window)
	w := &s.window
	w.Rows, w.Stride = s.rows.Values, s.rows.Stride()
	w.Weights, w.Gradients = make([][group]float32, len(s.targets)), make([][group]float32, len(s.targets))
	for k := range s.targets {
		w.Targets = append(w.Targets, kernel.Vector{Row: int32(group + k), Scale: 1})
		if k < group {
			w.Centres[k], w.Weights[k][k] = kernel.Vector{Row: int32(k), Scale: 1}, 1
		} else {
			w.Weights[k] = [group]float32(slices.Repeat([]float32{-float32(params.Negatives) / negatives}, group))
		}
	}
	return s
}

// learn predicts each walk of a flock. It is step number step of steps, over which the rate falls to zero.
func (s *stepper) learn(vector []float32, patterns *[anonymous.FlockSize]uint32, step, steps int) {
	stream, run, half := random.New(s.params.Seed, random.Lane, uint64(step)), runLength(s.params.Window), len(vector)
	s.window.Rate = float32(s.params.LearningRate * (1 - float64(step)/float64(steps)))
	for first := 0; first < len(patterns); first += group {
		for i := range group {
			// Consecutive steps take different runs, or the graph's vector would chase each start node in turn.
			at := (first+i)%(len(patterns)/run)*run + (first+i)/(len(patterns)/run)
			s.targets[i], s.contexts[i] = int64(patterns[at]), s.contexts[i][:0]
			ring := patterns[at&^(run-1):][:run]
			for d := 1; d <= s.params.Window; d++ {
				s.contexts[i] = append(s.contexts[i], int32(ring[(at+d)&(run-1)]), int32(ring[(at-d)&(run-1)]))
			}
			kernel.Active.Combine(s.rows.Padded(i)[:half], s.Patterns.Values, half, s.contexts[i], s.means)
			copy(s.rows.Padded(i)[half:], vector)
		}
		alias.Draw(s.noise, &stream, s.targets[group:])
		for k, pattern := range s.targets {
			copy(s.rows.Padded(group+k), s.Layer.Padded(int(pattern)))
		}
		if s.shared {
			copy(s.before.Values, s.rows.Values)
		}
		kernel.Active.Step(&s.window)
		if s.shared {
			s.passBack()
		}
		// Each input began with the graph's vector, and now holds one change to it.
		for i := range group {
			own := float32(1)
			if i == 0 {
				own = 1 - group
			}
			kernel.Active.Blend(vector, own, vector, 1, s.rows.Padded(i)[half:])
		}
	}
}

// passBack adds the changes of the copies to the model.
func (s *stepper) passBack() {
	changes := s.before
	kernel.Active.Blend(changes.Values, 1, s.rows.Values, -1, s.before.Values)
	for k, pattern := range s.targets {
		row := s.Layer.Padded(int(pattern))
		kernel.Active.Blend(row, 1, row, 1, changes.Padded(group+k))
	}
	for k, context := range s.contexts {
		for _, pattern := range context {
			row := s.Patterns.Padded(int(pattern))
			kernel.Active.Blend(row, 1, row, s.means[0], changes.Padded(k)[:len(row)])
		}
	}
}
