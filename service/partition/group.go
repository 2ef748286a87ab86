package partition

// Group groups items by partition. It keeps their order within each group, and orders the groups by
// their first items.
func Group[T any](items []T, partitionOf func(T) int) (lists [][]T) {
	places := map[int]int{}
	for _, item := range items {
		p := partitionOf(item)
		if _, seen := places[p]; !seen {
			places[p] = len(lists)
			lists = append(lists, nil)
		}
		lists[places[p]] = append(lists[places[p]], item)
	}
	return lists
}
