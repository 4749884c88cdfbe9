package flock

import "unsafe"

// draw returns a walker's 32 random bits: Wellons's lowbias32 hash of its number, with half of the key
// added before it and half within.
func draw(key uint64, walker int) uint32 {
	x := uint32(walker) + uint32(key)
	x = (x ^ x>>16) * 0x7feb352d
	x = (x ^ x>>15 ^ uint32(key>>32)) * 0x846ca68b
	return x ^ x>>16
}

func drawArc(place, bits uint32) uint32 {
	return place>>16 + uint32(uint64(bits)*uint64(place&0xffff)>>32)
}

func at[T uint32 | int32](first *T, i uint32) T { return *(*T)(unsafe.Add(unsafe.Pointer(first), 4*i)) }

func stepGo(to, from *Row, next *uint32, key uint64) {
	for i, place := range from {
		to[i] = at(next, drawArc(place, draw(key, i)))
	}
}

func weightedStepGo(to, from *Row, next *uint32, keep *int32, key, coinKey uint64) {
	for i, place := range from {
		arc := drawArc(place, draw(key, i))
		kept := (draw(coinKey, i)>>1 - uint32(at(keep, arc))) >> 31
		to[i] = at(next, 2*arc+1-kept)
	}
}

func labelGo(f *Flock, position int, completions *Completions) {
	labels, places := &f.labels[position], &f.Places[position]
	for i, highest := range &f.highest {
		labels[i] = highest + 1
	}
	for earlier := range position {
		theirLabels, theirPlaces := &f.labels[earlier], &f.Places[earlier]
		for i, place := range places {
			label, theirs := labels[i], theirLabels[i]
			if place == theirPlaces[i] {
				label = theirs
			}
			labels[i] = label
		}
	}
	for i, label := range labels {
		f.Patterns[i] += label * completions[f.highest[i]%16]
		f.highest[i] = max(f.highest[i], label)
	}
}
