package training

// Block is the rows of one side in one partition.
type Block struct {
	Side      Side
	Partition int
}

// Span is a part of something, by shares of the whole.
type Span struct{ From, To float64 }

// At returns the share of the whole at which a share of the span is done.
func (s Span) At(share float64) float64 { return s.From + float64((s.To-s.From)*share) }

// Of returns the span's part of so many things.
func (s Span) Of(count int64) (from, to int64) {
	return int64(s.From * float64(count)), int64(s.To * float64(count))
}

// Bucket is one turn at the examples that join two partitions.
type Bucket struct {
	Number   int     // Among all buckets of the training.
	Blocks   []Block // One or two.
	Examples Span    // Which of those examples, over all epochs.
	Time     Span    // Its place in the training, which sets the learning rate.
	Recent   Sum     // As in the [Report] of the round before.

	Checkpoints Checkpoints `json:"-"` // Optional.
}

// Partitions returns the partition of each block.
func (b Bucket) Partitions() (partitions []int) {
	for _, block := range b.Blocks {
		partitions = append(partitions, block.Partition)
	}
	return partitions
}

// sweeps ends each pass over all pairs of partitions. The early ones are short: until the vectors have
// taken shape, partitions that train apart for long settle on spaces of their own.
var sweeps = [...]float64{0, 1. / 16, 3. / 16, 6. / 16, 10. / 16, 1}

// Rounds returns the number of rounds in a training over so many partitions.
func Rounds(partitions int) int {
	if partitions <= 1 {
		return 1
	}
	return (len(sweeps) - 1) * partitions
}

// Round returns the buckets of a round. Each block is in exactly one, so they can be trained side by side.
func (s Shape) Round(number int) (buckets []Bucket) {
	sweep, turn, examples := number/s.Count, number%s.Count, Span{0, 1}
	if s.Count > 1 {
		examples = Span{sweeps[sweep], sweeps[sweep+1]}
	}
	time := Span{examples.At(float64(turn) / float64(s.Count)), examples.At(float64(turn+1) / float64(s.Count))}
	for i := range s.Count {
		b := Bucket{Number: number*s.Count + i, Blocks: []Block{{Source, i}}, Examples: examples, Time: time}
		// Partitions meet in the turn that their sum stands for, and in another one in each sweep.
		switch other := (turn + sweep + s.Count - i) % s.Count; {
		case s.Sides == 2:
			b.Blocks = append(b.Blocks, Block{Target, other})
		case other > i:
			b.Blocks = append(b.Blocks, Block{Source, other})
		case other < i:
			continue
		}
		buckets = append(buckets, b)
	}
	return buckets
}

// Blocks returns all blocks, sources first.
func (s Shape) Blocks() (blocks []Block) {
	for side := range Side(s.Sides) {
		for partition := range s.Count {
			blocks = append(blocks, Block{side, partition})
		}
	}
	return blocks
}
