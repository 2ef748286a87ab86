package ranking

// copyShift is more than any seq.
const copyShift = 1_000_000_000_000_000

// Copied returns the event as it is stored in a copy of its contest, under a new seq. Entries that tie are
// still ordered by the old seqs, which are shifted below zero so that no new event can have one.
func (e Event) Copied(seq int64) Event {
	e.CopiedSeq = e.tieSeq() - copyShift
	e.Seq = seq
	if e.Kind.IsSealing() {
		e.TargetSeq = seq
	}
	return e
}

// IsCopied reports whether the key's Seq is the CopiedSeq of an event.
func (k Key) IsCopied() bool { return k.Seq < 0 }

// BeginCopy keeps a new partition from being read, written or changed while its log is copied into it.
func (p *Partition) BeginCopy() {
	p.Upkeep.Copying = true
	p.Upkeep.Building = Building{All: true}
}

func (p *Partition) checkNotCopying() error {
	if p.Upkeep.Copying {
		return Conflict.Errorf("copy_unfinished", "this contest is a copy that is not finished; "+
			"seal the original, and run leaderboard copy again")
	}
	return nil
}

// EndCopy gives a partition the settings and seals of the one whose events it has taken.
// A sweep must then build its boards.
func (p *Partition) EndCopy(from *Partition) {
	partitions := p.Partitions
	own := p.Upkeep.Partitioning
	own.Trims = from.IsTrimmed()
	trimmed := trimming{Before: from.Upkeep.Trimming.Before, LastSeq: p.Upkeep.Trimming.LastSeq}
	p.Settings = from.Settings
	p.Upkeep = from.Upkeep
	p.Clock = from.Clock
	p.Partitions = partitions
	p.Upkeep.Partitioning = own
	p.Upkeep.Trimming = trimmed
	p.Upkeep.Building = Building{All: true}
	p.Upkeep.Seals.LastSeq = p.Seq // The seals have new seqs, none of which is later than this.
	p.Upkeep.NewGeneration()
}
