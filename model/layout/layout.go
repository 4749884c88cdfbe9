// Package layout draws vectors as points in a plane, so that neighbours lie close together.
//
// It follows UMAP (McInnes, Healy and Melville, 2018): neighbours attract, random pairs repel, and the
// closeness of two points is 1 / (1 + d²).
package layout

import (
	"context"
	"math"
	"math/rand/v2"

	"github.com/walkbeam/walkbeam/internal/progress"
	"github.com/walkbeam/walkbeam/model/matrix"
	"github.com/walkbeam/walkbeam/model/nearest"
)

// Neighbors is how many neighbours of each row [Place] works best with.
const Neighbors = 15

const (
	epochs     = 300
	repulsions = 5  // For each attraction.
	longest    = 4  // Move, before the learning rate.
	startWidth = 10 // Of the first layout.
)

// Point is a place in the plane.
type Point struct{ X, Y float64 }

// Place returns a point for each row of vectors, given each row's nearest others by cosine.
func Place(ctx context.Context, vectors matrix.Matrix, neighbors [][]nearest.Hit, seed uint64) ([]Point, error) {
	rng := rand.New(rand.NewPCG(seed, 0))
	points := principalPlane(vectors.Normalized(), rng)
	type spring struct {
		from, to    int32
		weight, due float64 // It pulls whenever its weights have added up to one.
	}
	var springs []spring
	for from, hits := range neighbors {
		for i, weight := range memberships(hits) {
			springs = append(springs, spring{int32(from), hits[i].Row, weight, rng.Float64()})
		}
	}
	progress.Begin(ctx, "Drawing the map", epochs, "rounds")
	for epoch := 0; epoch < epochs && ctx.Err() == nil; epoch++ {
		rate := 1 - float64(epoch)/epochs
		for i := range springs {
			s := &springs[i]
			if s.due += s.weight; s.due < 1 {
				continue
			}
			s.due--
			p, q := &points[s.from], &points[s.to]
			dx, dy := p.X-q.X, p.Y-q.Y
			pull := 2 * rate / (1 + dx*dx + dy*dy)
			p.X, p.Y, q.X, q.Y = p.X-pull*dx, p.Y-pull*dy, q.X+pull*dx, q.Y+pull*dy
			for range repulsions {
				other := points[rng.IntN(len(points))]
				dx, dy := p.X-other.X, p.Y-other.Y
				push := 2 / ((1e-3 + dx*dx + dy*dy) * (1 + dx*dx + dy*dy))
				p.X, p.Y = p.X+rate*clip(push*dx), p.Y+rate*clip(push*dy)
			}
		}
		progress.Add(ctx, 1)
	}
	return points, context.Cause(ctx)
}

func clip(move float64) float64 { return min(max(move, -longest), longest) }

// memberships weighs a row's neighbours: the nearest has one, and the weights fall with distance at the
// rate that makes them add up to log₂ of their number.
func memberships(hits []nearest.Hit) []float64 {
	weights := make([]float64, len(hits))
	for low, high := 1e-6, 10.0; high > 1.05*low; {
		scale, sum := math.Sqrt(low*high), 0.0
		for i, hit := range hits {
			weights[i] = math.Exp(float64(hit.Score-hits[0].Score) / scale)
			sum += weights[i]
		}
		if sum > math.Log2(float64(len(hits)+1)) {
			high = scale
		} else {
			low = scale
		}
	}
	return weights
}

// principalPlane projects rows, which it centres, on their two main axes, found by power iteration.
func principalPlane(rows matrix.Matrix, rng *rand.Rand) []Point {
	const rounds = 20
	n, mean := rows.Rows(), matrix.New(1, rows.Dim).Values
	rows.Mean(matrix.Every(n), mean)
	scores := matrix.New(n, 2)
	for i := range n {
		for j := range rows.Dim {
			rows.Row(i)[j] -= mean[j]
		}
		scores.Row(i)[0], scores.Row(i)[1] = rng.Float32()-0.5, rng.Float32()-0.5
	}
	var panel matrix.Panel
	for range rounds {
		axes := matrix.TransposedProduct(scores, rows, matrix.Matrix{})
		first, second, overlap := axes.Row(0), axes.Row(1), float32(0)
		matrix.SetLength(first, 1)
		for j := range first {
			overlap += first[j] * second[j]
		}
		for j := range first {
			second[j] -= overlap * first[j]
		}
		matrix.SetLength(second, 1)
		panel.Load(axes)
		scores = panel.Compare(matrix.Dot, rows, scores)
	}
	scale := startWidth / 2 * math.Sqrt(float64(n)) / max(matrix.Length(scores.Values), 1e-9)
	points := make([]Point, n)
	for i := range points { // A little noise parts equal rows.
		points[i] = Point{scale*float64(scores.Row(i)[0]) + rng.Float64()/100, scale*float64(scores.Row(i)[1]) + rng.Float64()/100}
	}
	return points
}
