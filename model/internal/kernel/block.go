package kernel

// Term is what a [Block] sums, given a value a of A and a value b of B.
type Term int

// The terms.
const (
	Product Term = iota // a · b
	Square              // (a - b)²
	Gap                 // |a - b|
	Sign                // a · sign(b - what Out held), where the sign of zero is one
	terms
)

// tileRows is how many rows of a [Block] the assembly computes at once.
const tileRows = 4

// Block is a matrix product with a choice of term:
//
//	Out[i*OutStride+j] = Σ term(A[i*AStride+k*AStep], B[k*BStride+j])
//
// for i below Rows, j below Columns and k below Depth. Each sum is taken in the order of k, so equal
// operands give equal bits wherever they lie. Swapping AStride and AStep transposes A.
type Block struct {
	Out, A, B                          []float32
	OutStride, AStride, AStep, BStride int
	Rows, Columns, Depth               int // Columns is a multiple of Align.
}

// Sum fills b.Out. See [Block].
func (s *Set) Sum(term Term, b *Block) {
	if b.Rows == 0 || b.Columns == 0 {
		return
	}
	if min(b.Rows, b.Columns, b.Depth) < 1 || b.Columns%Align != 0 || min(b.AStride, b.AStep, b.BStride) < 0 ||
		b.OutStride < b.Columns || len(b.Out) < (b.Rows-1)*b.OutStride+b.Columns ||
		len(b.A) <= (b.Rows-1)*b.AStride+(b.Depth-1)*b.AStep || len(b.B) < (b.Depth-1)*b.BStride+b.Columns {
		panic("kernel: malformed block")
	}
	whole := *b
	if b.Rows -= whole.Rows % tileRows; b.Rows > 0 {
		s.sum[term](b)
	}
	for i := b.Rows; i < whole.Rows; i++ { // With no strides, a tile computes one row four times over.
		b.Out, b.A = whole.Out[i*whole.OutStride:], whole.A[i*whole.AStride:]
		b.OutStride, b.AStride, b.Rows = 0, 0, tileRows
		s.sum[term](b)
	}
	*b = whole
}

// Blend sets dst to a·x + b·y, and returns its squared length. dst may be x or y.
func (s *Set) Blend(dst []float32, a float32, x []float32, b float32, y []float32) float32 {
	if len(dst) == 0 || len(dst)%Align != 0 || len(x) < len(dst) || len(y) < len(dst) {
		panic("kernel: malformed blend")
	}
	return s.blend(dst, x, y, a, b)
}

// LeastSquare is added under a square root, so that a distance can be divided by.
const LeastSquare = 1e-6

// Soften turns each distance d of row into its weight in a softmax, e^(sharpness · (level - d)) with
// the exponent held within ±20, and returns the total of the weights and the sum of the new row.
// If squared, row holds each d² and receives each weight over d.
func (s *Set) Soften(row []float32, squared bool, level, sharpness float32) (total, sum float32) {
	if len(row) == 0 || len(row)%Align != 0 {
		panic("kernel: malformed row")
	}
	return s.soften(row, squared, level, sharpness)
}
