package kafka

import (
	"maps"

	"github.com/twmb/franz-go/pkg/kgo"
)

// A progress is how far the consumer has come in one partition.
//
// The records of a contest that cannot commit are passed over and not kept, so that the other contests
// go on in flat memory. Once it can commit, the partition is read again from the first of those
// records, and only that contest's are then due.
type progress struct {
	// read is the offset before which every record is done with, except those of the contests that are behind.
	read kgo.EpochOffset
	// behind has, by contest, the offset from which its records are still due. It is never past read.
	behind map[string]kgo.EpochOffset
	// committed is the offset that this member last committed, or -1.
	committed int64
}

func newProgress(from kgo.EpochOffset) *progress {
	return &progress{read: from, behind: map[string]kgo.EpochOffset{}, committed: -1}
}

// isDue reports whether a record has yet to be dealt with. contestID is "" for a record that belongs to no
// contest.
func (p *progress) isDue(contestID string, r *kgo.Record) bool {
	from, isBehind := p.behind[contestID]
	if !isBehind {
		from = p.read
	}
	return r.Offset >= from.Offset
}

// leaveBehind notes a record that has yet to count.
func (p *progress) leaveBehind(contestID string, r *kgo.Record) {
	if _, isBehind := p.behind[contestID]; !isBehind {
		p.behind[contestID] = kgo.EpochOffset{Epoch: r.LeaderEpoch, Offset: r.Offset}
	}
}

// advance notes that the records up to last are done with, except those of the stalled contests.
func (p *progress) advance(last *kgo.Record, stalled stalls) {
	next := kgo.EpochOffset{Epoch: last.LeaderEpoch, Offset: last.Offset + 1}
	if next.Offset > p.read.Offset {
		p.read = next
	}
	for contestID, from := range p.behind {
		switch {
		case stalled.has(contestID):
		case next.Offset == p.read.Offset:
			delete(p.behind, contestID)
		case next.Offset > from.Offset:
			p.behind[contestID] = next
		}
	}
}

// firstDue returns the offset of the first record that is due, leaving out the stalled contests.
func (p *progress) firstDue(stalled stalls) kgo.EpochOffset {
	first := p.read
	for contestID, from := range p.behind {
		if !stalled.has(contestID) && from.Offset < first.Offset {
			first = from
		}
	}
	return first
}

// done returns the offset before which every record is done with.
func (p *progress) done() kgo.EpochOffset { return p.firstDue(nil) }

// truncate forgets the records from an offset on, which the brokers have lost. Others will take their offsets.
func (p *progress) truncate(end kgo.EpochOffset) {
	if end.Offset < p.read.Offset {
		p.read = end
	}
	maps.DeleteFunc(p.behind, func(_ string, from kgo.EpochOffset) bool { return from.Offset >= end.Offset })
}
