package walk

import "slices"

// drawDirectly draws mover i's biased step with no rejection by p or q, which bounds the cost of a
// step however extreme they are. Only arcs that lead back or near are visited, unless these hold
// most of the weight: so a hub's arcs are not scanned.
func (g *group) drawDirectly(i int, prev int32) int32 {
	m := &g.moving[i]
	here, before := g.graph.From(m.node), g.graph.From(prev)

	// One pass draws by weight: each item replaces the choice with its share of the mass so far.
	var mass float64
	var choice int32
	offer := func(node int32, share, factor float64) {
		own := float64(share * factor)
		if mass += own; m.random.Float64()*mass < own {
			choice = node
		}
	}
	back := g.shareBack(m, prev)
	offer(prev, back, g.bias.back)
	rest := 1 - back
	eachCommon(here, before, func(k int) {
		if here[k] != prev {
			share := g.share(m, m.first+int64(k))
			offer(here[k], share, 1)
			rest -= share
		}
	})

	isAway := func(node int32) bool {
		_, near := slices.BinarySearch(before, node)
		return !near && node != prev
	}
	if rest < 0.25 { // Rejection would be slow, and the subtraction has lost its precision.
		for k, node := range here {
			if isAway(node) {
				offer(node, g.share(m, m.first+int64(k)), g.bias.away)
			}
		}
		return choice
	}
	const anyAway = -1
	offer(anyAway, rest, g.bias.away)
	for choice == anyAway {
		g.drawArcs(g.moving[i : i+1])
		if node := g.graph.Neighbors[m.arc]; isAway(node) {
			choice = node
		}
	}
	return choice
}

// eachCommon visits the positions in a of the nodes that b has too, by searching the longer of the
// two sorted lists for each node of the shorter.
func eachCommon(a, b []int32, visit func(k int)) {
	if len(a) <= len(b) {
		for k, node := range a {
			if _, ok := slices.BinarySearch(b, node); ok {
				visit(k)
			}
		}
		return
	}
	for _, node := range b {
		if k, ok := slices.BinarySearch(a, node); ok {
			visit(k)
		}
	}
}
