package training

import (
	"slices"
	"testing"

	"github.com/walkbeam/walkbeam/model/matrix"
	"github.com/walkbeam/walkbeam/model/partition"
)

func TestRoundsAreDisjointAndTakeEveryExampleOnce(t *testing.T) {
	for count := 1; count <= 7; count++ {
		for sides := 1; sides <= 2; sides++ {
			shape, taken, time := Shape{Layout: partition.Layout{Nodes: 100, Count: count}, Sides: sides}, map[[2]Block]float64{}, 0.0
			for round := range Rounds(count) {
				var blocks []Block
				buckets := shape.Round(round)
				for _, b := range buckets {
					pair := [2]Block{b.Blocks[0], b.Blocks[len(b.Blocks)-1]}
					if b.Examples.From != taken[pair] || b.Time.From != time {
						t.Fatalf("%+v follows examples up to %g at time %g", b, taken[pair], time)
					}
					blocks, taken[pair] = append(blocks, b.Blocks...), b.Examples.To
				}
				time = buckets[0].Time.To
				if len(blocks) != sides*count || slices.ContainsFunc(shape.Blocks(), func(b Block) bool { return !slices.Contains(blocks, b) }) {
					t.Fatalf("round %d of %d partitions has the blocks %v", round, count, blocks)
				}
			}
			for pair, end := range taken {
				if want := []int{count * (count + 1) / 2, count * count}[sides-1]; end != 1 || time != 1 || len(taken) != want {
					t.Errorf("%v ends at %g and time %g, among %d pairs of %d", pair, end, time, len(taken), want)
				}
			}
		}
	}
}

func TestSharedRowsTakeTheMeanOfTheVersionsThatChanged(t *testing.T) {
	rows := func(values ...float32) matrix.Matrix {
		m := matrix.New(len(values), 1)
		for i, value := range values {
			m.Row(i)[0] = value
		}
		return m
	}
	merged := rows(1, 1, 1)
	MergeShared(merged, []matrix.Matrix{rows(1, 5, 2), rows(1, 1, 4)})
	if want := rows(1, 5, 3); !slices.Equal(merged.Values, want.Values) {
		t.Errorf("the rows are %v", merged.Values)
	}
}
