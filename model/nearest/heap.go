package nearest

// The hits of a query are a binary heap with the worst at its root, in a slice whose capacity is k.

func worse(a, b Hit) bool { return a.Score < b.Score || a.Score == b.Score && a.Row > b.Row }

// push adds a hit, in place of the worst if the heap is full.
func push(heap []Hit, hit Hit) []Hit {
	if len(heap) == cap(heap) {
		replaceRoot(heap, hit)
		return heap
	}
	at := len(heap)
	for heap = heap[:at+1]; at > 0 && worse(hit, heap[(at-1)/2]); at = (at - 1) / 2 {
		heap[at] = heap[(at-1)/2]
	}
	heap[at] = hit
	return heap
}

func replaceRoot(heap []Hit, hit Hit) {
	at := 0
	for child := 1; child < len(heap); at, child = child, 2*child+1 {
		if child+1 < len(heap) && worse(heap[child+1], heap[child]) {
			child++
		}
		if !worse(heap[child], hit) {
			break
		}
		heap[at] = heap[child]
	}
	heap[at] = hit
}

// sortHeap puts the best hit first.
func sortHeap(heap []Hit) {
	for last := len(heap) - 1; last > 0; last-- {
		worst := heap[0]
		replaceRoot(heap[:last], heap[last])
		heap[last] = worst
	}
}
