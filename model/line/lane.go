package line

import (
	"github.com/walkbeam/walkbeam/internal/memory"
	"github.com/walkbeam/walkbeam/model/internal/alias"
	"github.com/walkbeam/walkbeam/model/internal/kernel"
	"github.com/walkbeam/walkbeam/model/internal/random"
	"github.com/walkbeam/walkbeam/model/internal/schedule"
)

// worker is one thread's scratch space.
type worker struct {
	*bucket
	draws  draws
	window kernel.Window

	drawn, sourceRows, targetRows, noiseRows []int64
}

func (b *bucket) newWorker() schedule.Worker {
	return &worker{bucket: b, draws: draws{sampler: b.sampler}, window: kernel.Window{
		Rows: b.rows.Values, Stride: b.rows.Stride(), Weights: b.weights,
		Targets:   memory.Make[kernel.Vector](len(b.weights)),
		Gradients: memory.Make[[group]float32](len(b.weights)),
		Ahead:     memory.Make[int32](group + stepEdges + fresh),
	}}
}

// parts returns the number of a lane's steps, and its vectors by their role.
func (w *worker) parts(l *schedule.Lane) (steps int, sources, targets, negatives []kernel.Vector) {
	steps = (len(l.Vectors) - w.ring) / (group + stepEdges + fresh)
	return steps, l.Vectors[:steps*group], l.Vectors[steps*group:][:steps*stepEdges], l.Vectors[steps*(group+stepEdges):]
}

func (w *worker) Draw(l *schedule.Lane) {
	sourceRows, targetRows := w.drawEdges(&l.Random, (l.Units+stepEdges-1)/stepEdges*group)
	l.Vectors = memory.Resize(l.Vectors, w.vectorsIn(len(sourceRows)/group))
	_, sources, targets, negatives := w.parts(l)
	w.noiseRows = memory.Resize(w.noiseRows, len(negatives))
	alias.Draw(w.negatives, &l.Random, w.noiseRows)
	w.scales.List(sources, sourceRows[:len(sources)], 0)
	w.scales[w.firstNoise:].List(targets, targetRows[:len(targets)], w.firstNoise)
	w.scales[w.firstNoise:].List(negatives, w.noiseRows, w.firstNoise)
}

// drawEdges draws count sources, and returns their rows with a fan of targets each. With several partitions
// it draws as many fans from the whole graph, and keeps the targets that are in the bucket.
func (w *worker) drawEdges(stream *random.Stream, count int) (sources, targets []int64) {
	d, rows := &w.draws, int64(w.Rows())
	w.drawn = memory.Resize(w.drawn, count)
	alias.Draw(w.sources, stream, w.drawn)
	if d.sources = append(d.sources[:0], w.drawn...); w.Count > 1 {
		for i, row := range w.drawn {
			d.sources[i] = int64(w.Node(w.partitions[row/rows], int32(row%rows)))
		}
	}
	d.draw(stream, fan*w.Count)
	if d.widen(stream); w.Count == 1 {
		return d.sources, d.targets
	}
	sources, targets = w.sourceRows[:0], w.targetRows[:0]
	for i, source := range w.drawn {
		other := int64(len(w.partitions)-1) - source/rows
		for _, node := range d.targets[i*fan*w.Count:][:fan*w.Count] {
			if partition, row := w.Place(int32(node)); partition == w.partitions[other] {
				targets = append(targets, other*rows+int64(row)-int64(w.firstNoise))
			}
		}
		if last := len(targets) - 1; last%fan == 0 { // An odd one out counts twice or not at all.
			targets = append(targets, targets[last])[:last+fan*stream.Below(2)]
		}
		for len(sources)*fan < len(targets) {
			sources = append(sources, source)
		}
	}
	w.sourceRows, w.targetRows = sources, targets
	return sources, targets
}

// lossEvery is how many lanes there are for each step whose loss is measured.
const lossEvery = 8

func (w *worker) Train(l *schedule.Lane, rate float32) {
	steps, sources, targets, negatives := w.parts(l)
	window := &w.window
	window.Rate = rate
	for step := range steps {
		window.Centres = [group]kernel.Vector(sources[step*group:])
		copy(window.Targets[:stepEdges], targets[step*stepEdges:])
		copy(window.Targets[stepEdges:], negatives[step*fresh:])

		const lead = 2 // Rows are fetched this many steps before their use.
		if next := step + lead; next < steps {
			rowsOf(window.Ahead[:group], sources[next*group:])
			rowsOf(window.Ahead[group:][:stepEdges], targets[next*stepEdges:])
			rowsOf(window.Ahead[group+stepEdges:], negatives[(next-1)*fresh+w.ring:])
		}
		kernel.Active.Step(window)
	}
	if steps > 0 && l.Number%lossEvery == 0 {
		l.Loss, l.Weight = window.Loss()
	}
}

// rowsOf fills rows with those of the first vectors.
func rowsOf(rows []int32, vectors []kernel.Vector) {
	for i, v := range vectors[:len(rows)] {
		rows[i] = v.Row
	}
}
