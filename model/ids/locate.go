package ids

// Locate returns the position of each of wanted among distinct ids, or [Absent]. If either column
// holds strings, integers match by their text.
func Locate(wanted, distinct Column) []int32 {
	index, positions := NewIndex(Wider(wanted.Type(), distinct.Type())), make([]int32, max(wanted.Len(), distinct.Len()))
	_ = index.Add(distinct, positions) // Ids that have been numbered are not too many.
	index.Find(wanted, positions)
	return positions[:wanted.Len():wanted.Len()]
}
