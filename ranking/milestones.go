package ranking

import "cmp"

// Milestones are the times in an icpc contest's life that its settings do not have, and that
// its scoreboard reports. Zero stands for what has not happened. Their JSON form is stored.
type Milestones struct {
	// Frozen is when the board froze, and stays set after the thaw. It is later than freeze_at
	// if the judges have paused the contest.
	Frozen       Instant `json:"frozen,omitzero"`
	Thawed       Instant `json:"thawed,omitzero"`
	Finalized    Instant `json:"finalized,omitzero"`
	EndOfUpdates Instant `json:"end_of_updates,omitzero"`
}

// Or returns m, with the times of other where it has none.
func (m Milestones) Or(other Milestones) Milestones {
	return Milestones{
		Frozen:       cmp.Or(m.Frozen, other.Frozen),
		Thawed:       cmp.Or(m.Thawed, other.Thawed),
		Finalized:    cmp.Or(m.Finalized, other.Finalized),
		EndOfUpdates: cmp.Or(m.EndOfUpdates, other.EndOfUpdates),
	}
}

// noteFreeze records a thaw, and forgets it again when another freeze is set.
func (p *Partition) noteFreeze(next *Instant, now Instant) {
	if p.Operator != ICPC || equalValues(p.FreezeAt, next) {
		return
	}
	m := &p.Upkeep.Milestones
	if next == nil && *p.FreezeAt <= now {
		m.Frozen = cmp.Or(m.Frozen, *p.FreezeAt)
		m.Thawed = now
	} else {
		m.Frozen, m.Thawed = 0, 0
	}
}
