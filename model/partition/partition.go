// Package partition spreads nodes evenly over partitions, so that a model can be trained a part at a time.
package partition

import "fmt"

// MaxCount is the most partitions that there may be.
const MaxCount = 256

// Validate reports a number of partitions that is out of range. Zero leaves it open.
func Validate(count int) error {
	if count < 0 || count > MaxCount {
		return fmt.Errorf("partitions must be from 1 to %d, not %d", MaxCount, count)
	}
	return nil
}

// Layout places nodes in the rows of partitions. Each run of Count nodes goes to one row of every
// partition, starting at a partition that varies from run to run. So a partition is a fair sample of
// the nodes even where ids follow communities, and a range of nodes is a range of rows.
type Layout struct{ Nodes, Count int }

// Rows returns the rows in each partition. The last one may hold no node.
func (l Layout) Rows() int { return (l.Nodes + l.Count - 1) / l.Count }

// Place returns where a node is.
func (l Layout) Place(node int32) (partition int, row int32) {
	row = int32(uint32(node) / uint32(l.Count))
	if partition = int(node) - int(row)*l.Count + l.turn(row); partition >= l.Count {
		partition -= l.Count
	}
	return partition, row
}

// Node undoes [Layout.Place]. For a row that holds no node it gives Nodes or more.
func (l Layout) Node(partition int, row int32) int {
	place := partition - l.turn(row)
	if place < 0 {
		place += l.Count
	}
	return int(row)*l.Count + place
}

func (l Layout) turn(row int32) int {
	hash := uint32(row) * 0x9e3779b1
	return int(uint64((hash^hash>>15)*0x85ebca6b) * uint64(l.Count) >> 32)
}

// Take returns the value of each row of some partitions, one after the other, given that of each node.
// The result may be values itself.
func Take[Slice ~[]T, T any](l Layout, values Slice, partitions ...int) Slice {
	if l.Count == 1 {
		return values
	}
	taken := make(Slice, len(partitions)*l.Rows())
	for i, partition := range partitions {
		for row := range l.Rows() {
			if node := l.Node(partition, int32(row)); node < l.Nodes {
				taken[i*l.Rows()+row] = values[node]
			}
		}
	}
	return taken
}
