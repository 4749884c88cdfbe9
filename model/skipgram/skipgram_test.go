package skipgram

import (
	"context"
	"errors"
	"maps"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/walkbeam/walkbeam/model/internal/schedule"
	"github.com/walkbeam/walkbeam/model/matrix"
	"github.com/walkbeam/walkbeam/model/training"
	"github.com/walkbeam/walkbeam/model/walk"
)

// corpusOf deals walks out in batches of the given size.
func corpusOf(nodes int, walks [][]int32, size int) Corpus {
	counts := make([]int64, nodes)
	var batches []*walk.Batch
	for some := range slices.Chunk(walks, size) {
		batch := new(walk.Batch)
		for _, each := range some {
			batch.Append(each)
		}
		batch.Count(counts)
		batches = append(batches, batch)
	}
	return Corpus{Counts: counts, Walks: func(yield func(*walk.Batch, error) bool) {
		for _, batch := range batches {
			if !yield(batch, nil) {
				return
			}
		}
	}}
}

// topicWalks draws walks that each keep to one topic: the nodes with one remainder by topics.
func topicWalks(nodes, topics int32, count, longest int) (walks [][]int32) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range count {
		topic, each := rng.Int32N(topics), make([]int32, 1+rng.IntN(longest))
		for i := range each {
			each[i] = topic + topics*rng.Int32N(nodes/topics)
		}
		walks = append(walks, each)
	}
	return walks
}

func small() Params {
	params := Defaults()
	params.Dim = 20
	return params
}

func trained(t *testing.T, corpus Corpus, params Params) Result {
	t.Helper()
	result, err := Train(t.Context(), corpus, params)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func dot(a, b []float32) (sum float64) {
	for i := range a {
		sum += float64(a[i]) * float64(b[i])
	}
	return sum
}

func TestNodesOfOneTopicEndUpTogether(t *testing.T) {
	const nodes, topics = 120, 6
	for _, longest := range []int{3, 40, 1000} { // The longest walks fill several lanes each.
		result := trained(t, corpusOf(nodes, topicWalks(nodes, topics, 60_000/longest, longest), 50), small())
		unit := result.Vectors.Normalized()
		within, across := 1.0, -1.0
		for a := range nodes {
			for b := range a {
				if cosine := dot(unit.Row(a), unit.Row(b)); a%topics == b%topics {
					within = min(within, cosine)
				} else {
					across = max(across, cosine)
				}
			}
		}
		if last := result.Loss[len(result.Loss)-1]; within <= across || last >= result.Loss[0] {
			t.Errorf("walks of up to %d: cosines from %.2f within topics and up to %.2f across; losses %.2f", longest, within, across, result.Loss)
		}
	}
}

// Skip-gram's optimum is the pointwise mutual information less the log of the negatives (Levy and
// Goldberg, NIPS 2014). With k topics, a true pair has the chance k/(k+n) of being taken for one.
func TestTheLossReachesItsKnownOptimum(t *testing.T) {
	const nodes, topics = 120, 4
	params := small()
	params.Epochs = 4
	result := trained(t, corpusOf(nodes, topicWalks(nodes, topics, 10_000, 80), 50), params)
	n := float64(params.Negatives)
	believed := topics / (topics + n)
	want := -(math.Log(believed) + n/topics*math.Log(1-believed)) / (1 + n)
	var got float64
	for _, loss := range result.Loss[len(result.Loss)/2:] {
		got += loss / float64(len(result.Loss)-len(result.Loss)/2)
	}
	if math.Abs(got-want) > 0.015 {
		t.Errorf("the loss settles at %.3f, want %.3f", got, want)
	}
}

func TestBatchesAndThreadsDoNotChangeTheBits(t *testing.T) {
	const nodes = 40_000
	walks, params := topicWalks(nodes, 10, 2000, 400), small()
	params.Epochs = 1
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	want := trained(t, corpusOf(nodes, walks, 1000), params)
	for _, threads := range []int{2, 7} {
		runtime.GOMAXPROCS(threads)
		got := trained(t, corpusOf(nodes, walks, threads), params)
		if !slices.Equal(got.Vectors.Values, want.Vectors.Values) || !slices.Equal(got.Loss, want.Loss) {
			t.Errorf("%d threads give other values", threads)
		}
	}
}

func TestExtremeSettingsStayInBounds(t *testing.T) {
	for _, params := range []Params{
		{Dim: 1, Window: 1, Negatives: 1}, {Dim: 17, Window: MaxWindow, Negatives: 2}, {Dim: 33, Window: 3, Negatives: MaxNegatives},
	} {
		params.LearningRate, params.Epochs = 0.025, 1
		for _, shape := range [][2]int{{5000, 2}, {5000, 3000}, {5, 3000}} {
			nodes, longest := shape[0], shape[1]
			corpus := corpusOf(nodes, topicWalks(int32(nodes), 5, 9000/longest, longest), 10)
			vectors := trained(t, corpus, params).Vectors
			for node, count := range corpus.Counts {
				if length := matrix.Length(vectors.Row(node)); (length > 0) != (count > 0) || !(length < 100) {
					t.Fatalf("%+v: a node that occurs %d times has length %g", params, count, length)
				}
			}
		}
	}
}

func TestEpochsFollowTheCorpus(t *testing.T) {
	for tokensPerNode, want := range map[int]int{2: mostChosenEpochs, 80: 4, 320: 1, 800: 1} {
		walks := slices.Repeat([][]int32{{0, 1}}, tokensPerNode)
		if got := trained(t, corpusOf(3, walks, 10), small()).Epochs; got != want {
			t.Errorf("%d tokens for each node get %d epochs, want %d", tokensPerNode, got, want)
		}
	}
}

func TestTrainStopsOnErrorsAndCancellation(t *testing.T) {
	corpus, broken := corpusOf(10, topicWalks(10, 2, 100, 20), 10), errors.New("broken")
	ctx, cancel := context.WithCancelCause(t.Context())
	cancel(broken)
	if _, err := Train(ctx, corpus, small()); !errors.Is(err, broken) {
		t.Errorf("a cancelled run gives %v", err)
	}
	corpus.Walks = func(yield func(*walk.Batch, error) bool) { yield(nil, broken) }
	if _, err := Train(t.Context(), corpus, small()); !errors.Is(err, broken) {
		t.Errorf("an unreadable corpus gives %v", err)
	}
}

// At a window of one the reach is not drawn, so each pair of neighbours in a walk weighs one, in just one bucket.
func TestBucketsTogetherHaveEveryPairOnce(t *testing.T) {
	const nodes = 50
	walks, params := topicWalks(nodes, 1, 300, 700), Params{Dim: 1, Window: 1, Negatives: 1, Epochs: 2, LearningRate: 1}
	want := map[[2]int]float32{}
	for _, each := range walks {
		for i := range len(each) - 1 {
			want[[2]int{int(each[i]), int(each[i+1])}] += 2
			want[[2]int{int(each[i+1]), int(each[i])}] += 2
		}
	}
	for _, partitions := range []int{1, 3} {
		corpus, got := corpusOf(nodes, walks, 7), map[[2]int]float32{}
		general, _ := NewMethod(corpus, params, training.Options{Partitions: partitions})
		m := general.(*method)
		for round := range training.Rounds(partitions) {
			for _, b := range m.Shape().Round(round) {
				m.countPairs(t, b, got)
			}
		}
		if !maps.Equal(got, want) {
			t.Errorf("%d partitions have %d pairs, or other weights than the %d of the walks", partitions, len(got), len(want))
		}
	}
}

func (m *method) countPairs(t *testing.T, b training.Bucket, pairs map[[2]int]float32) {
	f := m.newFeed(b)
	defer f.stop()
	for lane := new(schedule.Lane); f.left > 0; {
		if _, err := f.deal(lane); err != nil {
			t.Fatal(err)
		}
		p := lane.Work.(*Passage)
		for at := 0; at < len(p.Centres.Rows); at += group {
			own := p.Centres.Places[at:min(at+group, len(p.Centres.Rows))]
			beside, _ := slices.BinarySearch(p.Contexts.Places, own[0])
			first, end, _ := reached(p.Contexts.Places, beside, own, 1)
			weights := make([][group]float32, end-first+1)
			weigh(weights, own, p.Contexts.Places[first:end], 1, 1)
			for j, row := range p.Contexts.Rows[first:end] {
				for i, weight := range weights[j] {
					if weight != 0 {
						pairs[[2]int{m.Node(b.Blocks[0].Partition, p.Centres.Rows[at+i]), m.Node(b.Blocks[1].Partition, row)}] += weight
					}
				}
			}
		}
	}
}
