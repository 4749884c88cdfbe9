package partition

import "testing"

func TestEveryNodeHasAPlaceOfItsOwn(t *testing.T) {
	for _, l := range []Layout{{1, 1}, {2, 5}, {1000, 1}, {1000, 7}, {1024, MaxCount}} {
		for node := range l.Nodes {
			if partition, row := l.Place(int32(node)); l.Node(partition, row) != node || partition >= l.Count || int(row) >= l.Rows() {
				t.Fatalf("%+v: node %d is in row %d of partition %d", l, node, row, partition)
			}
		}
	}
}

func TestIDsWithAStrideAreSpreadToo(t *testing.T) {
	l := Layout{Nodes: 48_000, Count: 4}
	for _, stride := range []int{2, 4, 12} {
		counts := make([]int, l.Count)
		for node := 0; node < l.Nodes; node += stride {
			partition, _ := l.Place(int32(node))
			counts[partition]++
		}
		for _, count := range counts {
			if fair := l.Nodes / stride / l.Count; count < fair*9/10 {
				t.Errorf("every %dth node: the partitions have %v", stride, counts)
			}
		}
	}
}
