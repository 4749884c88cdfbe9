package layout

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/walkbeam/walkbeam/model/matrix"
	"github.com/walkbeam/walkbeam/model/nearest"
)

func place(t *testing.T, vectors matrix.Matrix) []Point {
	t.Helper()
	every := matrix.Every(vectors.Rows())
	neighbors, _ := nearest.New(vectors, every, matrix.Dot).Others(t.Context(), every, Neighbors, nil)
	points, err := Place(t.Context(), vectors, neighbors, 1)
	if err != nil {
		t.Fatal(err)
	}
	return points
}

// Twelve groups on axes of their own cannot be told apart by any projection on two.
func TestGroupsStayApart(t *testing.T) {
	const rows, groups = 600, 12
	vectors, rng := matrix.New(rows, 20), rand.New(rand.NewPCG(1, 2))
	for i := range rows {
		for j := range vectors.Dim {
			vectors.Row(i)[j] = float32(0.12 * rng.NormFloat64())
		}
		vectors.Row(i)[i%groups]++
	}
	points, strays := place(t, vectors), 0
	for i, p := range points {
		nearest, least := 0, math.Inf(1)
		for j, q := range points {
			if distance := math.Hypot(p.X-q.X, p.Y-q.Y); j != i && distance < least {
				nearest, least = j, distance
			}
		}
		if nearest%groups != i%groups {
			strays++
		}
	}
	if strays > rows/100 {
		t.Errorf("%d points lie nearest to another group", strays)
	}
}

func TestFewAndEqualRowsGetFinitePlaces(t *testing.T) {
	for rows := 1; rows < 5; rows++ {
		vectors := matrix.New(rows, 1)
		for i := range rows {
			vectors.Row(i)[0] = 1
		}
		for _, p := range place(t, vectors) {
			if !(math.Hypot(p.X, p.Y) < 1e4) {
				t.Errorf("%d rows: %v", rows, p)
			}
		}
	}
}
