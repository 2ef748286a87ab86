package ranking

// copyShift is more than any seq.
const copyShift = 1_000_000_000_000_000

// Copied returns the event as a copy of its contest holds it, under a new seq. Entries that tie are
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
func (p *Partition) BeginCopy() { p.Upkeep.Copying, p.Upkeep.Building = true, Building{All: true} }

func (p *Partition) checkNotCopying() error {
	if p.Upkeep.Copying {
		return Conflict.Errorf("copy_unfinished", "this contest is a copy that is not finished; seal the original, and run leaderboard copy again")
	}
	return nil
}

// EndCopy gives a partition the settings and seals of the one whose events it has taken.
// A sweep must then build its boards.
func (p *Partition) EndCopy(from *Partition) {
	partitions, own := p.Partitions, p.Upkeep.Partitioning
	p.Settings, p.Upkeep, p.Clock = from.Settings, from.Upkeep, from.Clock
	p.Partitions, p.Upkeep.Partitioning = partitions, own
	p.Upkeep.Building, p.Upkeep.Seals.LastSeq = Building{All: true}, p.Seq // No seal is later than that.
	p.Upkeep.NewGeneration()
}
