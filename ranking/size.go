package ranking

import "unsafe"

// The caches of a process are bounded in bytes. These estimates are their weights, and err
// on the high side: what several caches share, as they do a list of tasks, counts in each.

// mapEntryBytes is a string and a value of a few words in a map that is half full.
const mapEntryBytes = 128

// stringBytes is a string's text, with the room that the allocator adds to it.
func stringBytes(s string) int {
	const step = 16
	return (len(s) + step - 1) / step * step
}

// Size estimates the bytes of memory that the partition holds. Most take a kilobyte, but one with
// many declared tasks takes up to ten megabytes, so any cache of partitions must weigh them.
func (p *Partition) Size() int {
	const (
		ownBytes       = 1024 // the struct, its small maps, and a cache's entry for it
		periodRunBytes = 96
	)
	size := ownBytes + len(p.Title) + p.Tasks.Size()
	size += cap(p.PlacePoints)*int(unsafe.Sizeof(Decimal{})) + len(p.Tiebreaks)*mapEntryBytes
	size += periodRunBytes * (p.Upkeep.Seals.Periods.runs() + p.Upkeep.Building.Unsealed.runs())
	for _, source := range p.Sources {
		size += 2*int(unsafe.Sizeof(source)) + len(source.ContestID) + len(source.Period) + len(source.Task) +
			len(source.Label)
	}
	return size
}

// Size estimates the bytes of memory that the list holds.
func (l *TaskList) Size() int {
	if l == nil {
		return 0
	}
	return l.size
}

func (l *TaskList) measure() int {
	size := cap(l.text) + cap(l.tasks)*int(unsafe.Sizeof(Task{}))
	for _, t := range l.tasks {
		size += mapEntryBytes + int(unsafe.Sizeof(Decay{})) + cap(t.Values)*int(unsafe.Sizeof(Decimal{}))
		size += stringBytes(t.ID) + stringBytes(t.Label) + stringBytes(t.Title) + stringBytes(t.Color) +
			stringBytes(t.Group)
	}
	return size
}

// Size estimates the bytes of memory that the entries hold.
func (p *Prefix) Size() int {
	size := cap(p.Entries) * int(unsafe.Sizeof(Entry{}))
	for _, e := range p.Entries {
		// An id may be part of its member in a ZSet, and so keep a second copy of the key alive.
		size += stringBytes(e.UserID) + PlainTiebreakBytes + 2*stringBytes(e.Tiebreaks)
	}
	return size
}
