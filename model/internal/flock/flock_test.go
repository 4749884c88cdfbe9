package flock

import (
	"math"
	"math/rand/v2"
	"testing"
)

// randomArcs returns a table whose arcs lead to places within it.
func randomArcs(rng *rand.Rand, count int, weighted bool) (arcs Arcs) {
	for range count {
		first := rng.IntN(count)
		arcs.Next = append(arcs.Next, Place(first, 1+rng.IntN(count-first)))
		if weighted {
			arcs.Next = append(arcs.Next, Place(first/2, 1))
			arcs.Keep = append(arcs.Keep, []int32{0, math.MaxInt32, rng.Int32()}[rng.IntN(3)])
		}
	}
	return arcs
}

func TestAssemblyEqualsGo(t *testing.T) {
	sets, rng := Supported(), rand.New(rand.NewPCG(1, 2))
	for trial := range 60 {
		count := []int{1, 3, 12, 500, MaxArcs}[trial%5]
		arcs, completions := randomArcs(rng, count, trial%2 == 1), make([]Completions, 2+trial%(MaxLength-1))
		for position := range completions {
			for i := range completions[position] {
				if completions[position][i] = 1; position < len(completions)-1 {
					completions[position][i] = rng.Uint32N(1000)
				}
			}
		}
		flocks, seed := make([]Flock, len(sets)), rng.Uint64()
		for i, set := range sets {
			f, keys := &flocks[i], rand.NewPCG(seed, 0)
			for walker := range Size {
				f.Places[0][walker] = Place(0, count)
			}
			for position := 1; position < len(completions); position++ {
				set.Step(&f.Places[position], &f.Places[position-1], arcs, keys.Uint64(), keys.Uint64())
			}
			set.Rank(f, completions)
		}
		for i, set := range sets {
			if flocks[i] != flocks[len(sets)-1] {
				t.Fatalf("trial %d: %s differs from Go", trial, set.Name)
			}
		}
	}
}

// The draws of neighbouring walkers come from neighbouring counters, where a weak hash would show.
func TestNeighbouringWalkersDrawIndependently(t *testing.T) {
	const cells, rows = 32, 4000
	var pairs [cells * cells]float64
	rng := rand.New(rand.NewPCG(3, 4))
	for range rows {
		key := rng.Uint64()
		for walker := 0; walker < Size; walker += 2 {
			pairs[cells*drawArc(Place(0, cells), draw(key, walker))+drawArc(Place(0, cells), draw(key, walker+1))]++
		}
	}
	want, chiSquare := float64(rows*Size/2)/float64(len(pairs)), 0.0
	for _, got := range pairs {
		chiSquare += (got - want) * (got - want) / want
	}
	if freedom := float64(len(pairs) - 1); math.Abs(chiSquare-freedom) > 6*math.Sqrt(2*freedom) {
		t.Errorf("chi-square is %.0f on %.0f degrees of freedom", chiSquare, freedom)
	}
}

func BenchmarkWalk(b *testing.B) {
	arcs, completions := randomArcs(rand.New(rand.NewPCG(1, 2)), 1500, false), make([]Completions, 7)
	for _, set := range Supported() {
		f := new(Flock)
		b.Run(set.Name+"/step", func(b *testing.B) {
			for key := uint64(0); b.Loop(); key++ {
				set.Step(&f.Places[1-key%2], &f.Places[key%2], arcs, key*0x9e3779b97f4a7c15, 0)
			}
		})
		b.Run(set.Name+"/rank", func(b *testing.B) {
			for b.Loop() {
				set.Rank(f, completions)
			}
		})
	}
}
