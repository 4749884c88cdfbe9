// Package flock moves many walkers through a small graph at once, and finds the pattern of each walk.
//
// Plain Go defines each kernel. They use integers only, so the AVX-512 and AVX2 forms give the same bits.
package flock

//go:generate go run -C ../kernel/_generate ./flock -out ../../flock/flock_amd64.s

// Limits.
const (
	Size      = 256 // Walkers.
	MaxLength = 10  // Places in a walk.
	MaxArcs   = 1<<16 - 1
)

// Row is one number for each walker.
type Row [Size]uint32

// Flock is walks in progress. The assembly relies on the order of the fields.
type Flock struct {
	Places   [MaxLength]Row // Where each walker is at each position. Only equality matters to [Kernels.Rank].
	labels   [MaxLength]Row // The same places, numbered from zero in order of first visit.
	highest  Row            // The highest label so far.
	Patterns Row            // The number of the first pattern that starts with those labels.
}

// Place packs a node so that a step from it takes one lookup: its first arc, and how many it has.
// It must have at least one, and none beyond MaxArcs.
func Place(first, degree int) uint32 { return uint32(first<<16 | degree) }

// Arcs is a graph whose nodes are places. The kernels check no bounds.
type Arcs struct {
	// Next has the place that each arc leads to. With Keep it has two for each, as in an alias table:
	// the first is taken with a chance of Keep/2^31, and otherwise the second.
	Next []uint32
	Keep []int32
}

// Completions gives, by the highest label so far, how many patterns each lower label at one position skips.
type Completions [16]uint32

// Kernels is the kernels for one instruction set.
type Kernels struct {
	Name         string
	step         func(to, from *Row, next *uint32, key uint64)
	weightedStep func(to, from *Row, next *uint32, keep *int32, key, coinKey uint64)
	label        func(f *Flock, position int, completions *Completions)
}

// Active is the fastest set that this processor runs.
var Active = Supported()[0]

// Supported lists the sets that this processor runs, fastest first and plain Go last.
func Supported() []Kernels {
	return append(assemblyKernels(), Kernels{"go", stepGo, weightedStepGo, labelGo})
}

// Step moves each walker along one arc. The keys are random bits that no other step uses.
func (k *Kernels) Step(to, from *Row, arcs Arcs, key, coinKey uint64) {
	if len(arcs.Keep) == 0 {
		k.step(to, from, &arcs.Next[0], key)
	} else {
		k.weightedStep(to, from, &arcs.Next[0], &arcs.Keep[0], key, coinKey)
	}
}

// Rank sets f.Patterns from f.Places, given the completions of each position of a walk.
func (k *Kernels) Rank(f *Flock, completions []Completions) {
	f.highest, f.Patterns = Row{}, Row{}
	for position := 1; position < len(f.Places[:len(completions)]); position++ {
		k.label(f, position, &completions[position])
	}
}
