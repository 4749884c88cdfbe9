package refine

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/walkbeam/walkbeam/model/graph"
	"github.com/walkbeam/walkbeam/model/matrix"
)

// denseRefine is the package comment in float64, by a singular value decomposition.
func denseRefine(g *graph.Graph, vectors matrix.Matrix) *mat.Dense {
	step, means := mat.NewDense(g.Nodes(), g.Nodes(), nil), mat.NewDense(g.Nodes(), vectors.Dim, nil)
	means.Apply(func(v, j int, _ float64) float64 { return float64(vectors.Row(v)[j]) }, means)
	for v := range g.Nodes() {
		weights := g.WeightsFrom(int32(v))
		arcs := float64(len(weights))
		for k, node := range g.From(int32(v)) {
			step.Set(v, int(node), arcs/(arcs+1)*weights[k]/floats.Sum(weights))
		}
		step.Set(v, v, step.At(v, v)+1/(arcs+1))
	}
	for range 2 { // At a mean degree of 8.
		means.Mul(step, mat.DenseCopyOf(means))
	}
	weighted := new(mat.Dense)
	weighted.Apply(func(v, _ int, x float64) float64 { return x * math.Sqrt(float64(len(g.From(int32(v)))+1)) }, means)
	var svd mat.SVD
	var axes, refined mat.Dense
	svd.Factorize(weighted, mat.SVDThin)
	svd.VTo(&axes)
	refined.Mul(means, &axes)
	values := svd.Values(nil)
	refined.Apply(func(_, j int, x float64) float64 { return x / math.Sqrt(values[j]) }, &refined)
	for v := range g.Nodes() {
		floats.Scale(Length/floats.Norm(refined.RawRowView(v), 2), refined.RawRowView(v))
	}
	return &refined
}

func TestRefineAgreesWithDenseAlgebra(t *testing.T) {
	const nodes, dim = 700, 19
	rng := rand.New(rand.NewPCG(1, 2))
	var edges graph.Edges
	for range 4 * nodes {
		edges.Src, edges.Dst = append(edges.Src, rng.Int32N(nodes)), append(edges.Dst, rng.Int32N(nodes))
		edges.Weights = append(edges.Weights, 1e-200*rng.ExpFloat64())
	}
	vectors := matrix.New(nodes, dim)
	for v := range nodes {
		for j := range dim {
			vectors.Row(v)[j] = float32(rng.NormFloat64() * float64(j+1))
		}
	}
	build := func(directed bool) *graph.Graph {
		g, _, err := graph.Build(t.Context(), nodes, []graph.Edges{edges}, graph.Params{Directed: directed, Repeats: graph.Max})
		if err != nil {
			t.Fatal(err)
		}
		return g
	}
	want := denseRefine(build(false), vectors)
	for _, directed := range []bool{false, true} {
		got, err := Refine(t.Context(), build(directed), vectors)
		if err != nil {
			t.Fatal(err)
		}
		for j := range dim {
			sign := math.Copysign(1, want.At(0, j)*float64(got.Row(0)[j])) // An axis may point either way.
			for v := range nodes {
				if x := sign * float64(got.Row(v)[j]); !(math.Abs(x-want.At(v, j)) < 1e-3) {
					t.Fatalf("directed: %t: value %d of node %d is %g, want %g", directed, j, v, x, want.At(v, j))
				}
			}
		}
	}
}

func TestZeroRowsStayZero(t *testing.T) {
	g := &graph.Graph{Offsets: []int64{0, 1, 2}, Neighbors: []int32{1, 0}}
	vectors := matrix.New(2, 3)
	vectors.Row(0)[1] = 4
	got, err := Refine(t.Context(), g, vectors)
	if err != nil || math.Abs(matrix.Length(got.Row(0))-Length) > 1e-6 || matrix.Length(got.Row(1)) != 0 {
		t.Errorf("the rows are %v: %v", got.Values, err)
	}
}
