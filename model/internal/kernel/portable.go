package kernel

import "math"

// maxMargin bounds the sigmoid's argument, which keeps gradients clear of slow subnormal numbers.
const maxMargin = 20

func stepGo(w *Window) {
	row := func(v Vector) []float32 { return w.Rows[int(v.Row)*w.Stride:][:w.Stride] }
	u0, u1, u2, u3 := row(w.Centres[0]), row(w.Centres[1]), row(w.Centres[2]), row(w.Centres[3])

	for j, target := range w.Targets {
		var d0, d1, d2, d3 float32
		for k, v := range row(target) {
			d0, d1, d2, d3 = d0+u0[k]*v, d1+u1[k]*v, d2+u2[k]*v, d3+u3[k]*v
		}
		for i, dot := range [Group]float32{d0, d1, d2, d3} {
			scale, weight := w.Centres[i].Scale*target.Scale, w.Weights[j][i]
			margin := min(max(float64(scale*dot), -maxMargin), maxMargin)
			if weight < 0 {
				margin = -margin
			}
			w.Gradients[j][i] = w.Rate * scale * weight / float32(1+math.Exp(margin))
		}
	}

	for k := range w.Stride {
		var d0, d1, d2, d3 float32
		for j, target := range w.Targets {
			g, at := &w.Gradients[j], int(target.Row)*w.Stride+k
			v := w.Rows[at]
			d0, d1, d2, d3 = d0+g[0]*v, d1+g[1]*v, d2+g[2]*v, d3+g[3]*v
			w.Rows[at] = v + g[0]*u0[k] + g[1]*u1[k] + g[2]*u2[k] + g[3]*u3[k]
		}
		u0[k] += d0
		u1[k] += d1
		u2[k] += d2
		u3[k] += d3
	}
}

func combineGo(dst, rows []float32, stride int, picks []int32, weights []float32) {
	for at := 0; at < len(dst); at += Align {
		var sum [Align]float32
		for k, pick := range picks {
			for i, v := range (*[Align]float32)(rows[int(pick)*stride+at:]) {
				sum[i] += weights[k] * v
			}
		}
		copy(dst[at:], sum[:])
	}
}
