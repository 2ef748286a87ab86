package ranking

import (
	"maps"
	"slices"
)

const (
	// MaxReplayEvents bounds the events that one transaction reads and folds again,
	// and so the time for which it holds a contest's lock.
	MaxReplayEvents = 500_000
	// MaxUserReplayEvents is the longest log of one user that a transaction reads. See [Checkpoint] for the others.
	MaxUserReplayEvents = 2000
)

// ErrReplayTooLarge refuses a request past [MaxReplayEvents].
var ErrReplayTooLarge = TooLarge.Errorf("replay_too_large",
	"late scores and corrections replay their users' logs, and these would replay over %d events; send them in smaller batches",
	MaxReplayEvents)

// readLogs reads the whole records of some users. One with a long log resumes it from a request's checkpoint.
func (l *Ledger) readLogs(archive Archive, users map[string]bool) error {
	whole, err := archive.WholeRecords(slices.Collect(maps.Keys(users)))
	if err != nil {
		return err
	}
	maps.Copy(l.stored, whole)
	for id, record := range whole {
		k := l.checkpoints[id]
		if k == nil || !record.LongLog {
			continue
		}
		since, err := archive.LogSince(id, k.partition.Seq)
		if err != nil {
			return err
		}
		record.resume(k, since)
	}
	return nil
}

// chooseCheckpoints returns, for each user, the one of the requests' checkpoints that reaches furthest back.
func chooseCheckpoints(p *Partition, requests []Request) map[string]*Checkpoint {
	chosen := map[string]*Checkpoint{}
	for _, r := range requests {
		for id, k := range r.Checkpoints {
			if other := chosen[id]; k.isValidIn(p) && (other == nil || k.need.through < other.need.through) {
				chosen[id] = k
			}
		}
	}
	return chosen
}

// touch notes that the request adds or looks at a user's score of some time.
func (p *stagedRequest) touch(userID string, at Instant) {
	if !p.record(userID).LongLog {
		return
	}
	if p.earliest == nil {
		p.earliest = map[string]Instant{}
	}
	if earlier, seen := p.earliest[userID]; !seen || at < earlier {
		p.earliest[userID] = at
	}
}

// needLog notes that the request cannot be accepted without more of a user's log. It goes on
// all the same, so that one refusal can name all that it needs.
func (p *stagedRequest) needLog(userID string) { p.lacking = append(p.lacking, userID) }

func (p *stagedRequest) longLogsError() error {
	needs := map[string]CheckpointNeed{}
	for _, id := range p.lacking {
		if _, seen := needs[id]; !seen {
			needs[id] = p.needOf(id)
		}
	}
	return &LongLogsError{Needs: needs}
}

func (p *stagedRequest) needOf(userID string) CheckpointNeed {
	stored := p.stored[userID]
	need := CheckpointNeed{through: p.now, entrant: p.record(userID).Entrant}
	if stored.hasEntry() { // The user's next scores may be dated from their latest on.
		need.through = min(need.through, stored.Tallies[stored.home()].LastAt)
	}
	at, isTouched := p.earliest[userID]
	if isTouched {
		need.through = min(need.through, at)
	}
	if isTouched || stored.checkpoint != nil { // A checkpoint may have failed for a score that came a little late.
		need.through = need.through.Add(-checkpointMargin)
	}
	for _, e := range p.newEvents {
		if e.UserID == userID && e.TargetSeq != 0 {
			need.voids = append(need.voids, e)
		}
	}
	return need
}

// replayStale replays the records that need it, and finishes their results.
func (p *stagedRequest) replayStale() error {
	stale := slices.DeleteFunc(slices.Collect(maps.Values(p.copies)), func(r *Record) bool { return !r.stale })
	for _, record := range stale {
		if !record.canReplay() {
			p.needLog(record.UserID)
		}
	}
	if len(p.lacking) > 0 {
		return p.longLogsError()
	}
	if len(stale) > 0 && p.replayed > MaxReplayEvents {
		return Busy.Errorf("contest_busy", "too many late scores and corrections arrived at once; try again, and send them in batches")
	}
	for _, record := range stale {
		*record = *record.Replay(p.partition)
		p.replayed += len(record.Log)
	}
	for _, i := range p.waiting {
		if err := p.fillResult(i); err != nil {
			return &ItemError{Index: i, Err: err}
		}
	}
	for _, record := range stale { // one may have lost a score to another user's draft
		if err := record.checkRange(p.partition); err != nil {
			return err
		}
	}
	return nil
}
