package kernel

import "math"

type line = [Align]float32

var sumsGo = [terms]func(*Block){
	Product: sumGo(func(sums *line, a float32, b, _ *line) {
		for j := range sums {
			sums[j] += a * b[j]
		}
	}),
	Square: sumGo(func(sums *line, a float32, b, _ *line) {
		for j := range sums {
			sums[j] += (a - b[j]) * (a - b[j])
		}
	}),
	Gap: sumGo(func(sums *line, a float32, b, _ *line) {
		for j := range sums {
			sums[j] += math.Float32frombits(math.Float32bits(a-b[j]) &^ signBit)
		}
	}),
	Sign: sumGo(func(sums *line, a float32, b, held *line) {
		for j := range sums {
			sums[j] += math.Float32frombits(math.Float32bits(a) ^ math.Float32bits(b[j]-held[j])&signBit)
		}
	}),
}

const signBit = 1 << 31

func sumGo(add func(sums *line, a float32, b, held *line)) func(*Block) {
	return func(b *Block) {
		rows, sums := b.Rows, new(line)
		if b.OutStride == 0 {
			rows = 1
		}
		for j := 0; j < b.Columns; j += Align {
			for i := range rows {
				out := (*line)(b.Out[i*b.OutStride+j:])
				for k := range b.Depth {
					add(sums, b.A[i*b.AStride+k*b.AStep], (*line)(b.B[k*b.BStride+j:]), out)
				}
				*out, *sums = *sums, line{}
			}
		}
	}
}

func blendGo(dst, x, y []float32, a, b float32) (squares float32) {
	for i := range dst {
		dst[i] = a*x[i] + b*y[i]
		squares += dst[i] * dst[i]
	}
	return squares
}

func softenGo(row []float32, squared bool, level, sharpness float32) (total, sum float32) {
	for j, d := range row {
		if squared {
			d = float32(math.Sqrt(float64(d + LeastSquare)))
		}
		weight := float32(math.Exp(min(max(float64(sharpness*(level-d)), -maxMargin), maxMargin)))
		if total += weight; squared {
			weight /= d
		}
		row[j], sum = weight, sum+weight
	}
	return total, sum
}
