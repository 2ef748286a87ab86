package ranking

import (
	"maps"
	"slices"
)

const (
	// MaxReplayEvents bounds the events that one transaction reads and folds again,
	// and so the time for which it holds a partition's lock.
	MaxReplayEvents = 500_000
	// MaxUserReplayEvents is the longest log of one user that a transaction reads. See [Checkpoint] for the others.
	MaxUserReplayEvents = 2000
)

// ErrReplayTooLarge refuses a request past [MaxReplayEvents].
var ErrReplayTooLarge = TooLarge.Errorf("replay_too_large",
	"late scores and corrections replay their users' logs, and these would replay over %d events; "+
		"send them in smaller batches",
	MaxReplayEvents)

// readLogs reads the whole records of some users. A record with a long log is resumed from a request's checkpoint.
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
func (req *stagedRequest) touch(userID string, at Instant) {
	if !req.record(userID).LongLog {
		return
	}
	if req.earliest == nil {
		req.earliest = map[string]Instant{}
	}
	if earlier, seen := req.earliest[userID]; !seen || at < earlier {
		req.earliest[userID] = at
	}
}

// needLog notes that the request cannot be accepted without more of a user's log. It goes on
// all the same, so that one refusal can name all that it needs.
func (req *stagedRequest) needLog(userID string) { req.lacking = append(req.lacking, userID) }

func (req *stagedRequest) longLogsError() error {
	needs := map[string]CheckpointNeed{}
	for _, id := range req.lacking {
		if _, seen := needs[id]; !seen {
			needs[id] = req.needOf(id)
		}
	}
	return &LongLogsError{Needs: needs}
}

func (req *stagedRequest) needOf(userID string) CheckpointNeed {
	stored := req.stored[userID]
	need := CheckpointNeed{through: req.now, entrant: req.record(userID).Entrant}
	// The checkpoint ends by the user's latest score, so that their next scores are not among its early ones.
	if stored.HasEntry() {
		need.through = min(need.through, stored.Tallies[stored.home()].LastAt)
	}
	at, isTouched := req.earliest[userID]
	if isTouched {
		need.through = min(need.through, at)
	}
	// An earlier checkpoint may have failed because a score came a little late, so the next gets a margin too.
	if isTouched || stored.checkpoint != nil {
		need.through = need.through.Add(-checkpointMargin)
	}
	for _, e := range req.newEvents {
		if e.UserID == userID && e.TargetSeq != 0 {
			need.voids = append(need.voids, e)
		}
	}
	return need
}

// replayStale replays the records that need it, and finishes their results.
func (req *stagedRequest) replayStale() error {
	stale := slices.DeleteFunc(slices.Collect(maps.Values(req.copies)), func(r *Record) bool { return !r.stale })
	for _, record := range stale {
		if !record.canReplay() {
			req.needLog(record.UserID)
		}
	}
	if len(req.lacking) > 0 {
		return req.longLogsError()
	}
	if len(stale) > 0 && req.replayed > MaxReplayEvents {
		return Busy.Errorf("contest_busy", "too many late scores and corrections arrived at once; "+
			"try again, and send them in batches")
	}
	for _, record := range stale {
		*record = *record.Replay(req.partition)
		req.replayed += len(record.Log)
	}
	for _, i := range req.waiting {
		if err := req.fillResult(i); err != nil {
			return &ItemError{Index: i, Err: err}
		}
	}
	for _, record := range stale { // Another user's draft may have replaced one of their scores.
		if err := record.checkRange(req.partition); err != nil {
			return err
		}
	}
	return nil
}
