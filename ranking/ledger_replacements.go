package ranking

import (
	"iter"
	"slices"
)

// A score may be replaced by a score of another user, which may be replaced in turn. No index maps
// a score to its replacements, so they are found in the log: each is either in the log of the
// score's own user, or comes right after a void of the score. A stored log may lack that void where
// the score was void already, as the first release wrote it. Such a replacement is not found.
//
// A copy may put the two users in different partitions. The void then has the Replaces of the
// score that followed it, and stands in for that score.

// readReplacements reads every score that has replaced a draft's target, directly
// or through others, and the whole records of their users.
func (l *Ledger) readReplacements(archive Archive, drafts iter.Seq[*Draft]) error {
	scores := map[int64]Event{}
	for d := range drafts {
		_, retry := l.eventByID(d.EventID)
		target, found := l.eventByID(d.TargetID)
		if found && !retry && d.Kind == KindScore && target.Kind == KindScore {
			scores[target.Seq] = target
		}
	}
	search := replacementSearch{
		Ledger: l, archive: archive, scanned: map[string]bool{}, afterVoids: map[int64][]int64{},
	}
	for len(scores) > 0 {
		if err := search.step(scores); err != nil {
			return err
		}
		next := map[int64]Event{}
		for _, score := range scores {
			for _, e := range l.replacements[score.EventID] {
				if e.Kind == KindScore {
					next[e.Seq] = e
				}
			}
		}
		scores = next
	}
	return nil
}

type replacementSearch struct {
	*Ledger
	archive Archive
	scanned map[string]bool // the users whose logs have been searched
	// afterVoids has, for a score's seq, those of the events that follow its voids
	// and belong to another user.
	afterVoids map[int64][]int64
}

// step adds the direct replacements of some scores to the ledger.
func (s *replacementSearch) step(scores map[int64]Event) error {
	unread := map[string]bool{}
	for _, score := range scores {
		if r := s.stored[score.UserID]; r == nil || !r.Whole && !r.LongLog {
			unread[score.UserID] = true
		}
	}
	if err := s.readLogs(s.archive, unread); err != nil {
		return err
	}

	var seqs []int64
	for _, score := range scores {
		s.scan(s.stored[score.UserID])
		seqs = append(seqs, s.afterVoids[score.Seq]...)
		delete(s.afterVoids, score.Seq)
	}
	events, err := s.archive.EventsBySeq(seqs)
	for _, e := range events {
		s.noteReplacement(e)
	}
	return err
}

func (s *replacementSearch) scan(r *Record) {
	if s.scanned[r.UserID] {
		return
	}
	s.scanned[r.UserID] = true
	for i, e := range r.Log {
		s.noteReplacement(e)
		nextIsOwn := i+1 < len(r.Log) && r.Log[i+1].Seq == e.Seq+1
		if e.Kind == KindVoid && !nextIsOwn {
			s.afterVoids[e.TargetSeq] = append(s.afterVoids[e.TargetSeq], e.Seq+1)
		}
	}
}

func (l *Ledger) noteReplacement(e Event) {
	noted := l.replacements[e.Replaces]
	if e.Replaces != "" && !slices.ContainsFunc(noted, func(other Event) bool { return other.Seq == e.Seq }) {
		l.replacements[e.Replaces] = append(noted, e)
	}
}

// checkNotReplaced refuses to replace a score if an earlier replacement of it, direct
// or indirect, still counts. One submission would otherwise count twice.
func (req *stagedRequest) checkNotReplaced(score Event) error {
	for queue := []Event{score}; len(queue) > 0; queue = queue[1:] {
		e := queue[0]
		record := req.record(queue[0].UserID)
		switch {
		case e.Kind == KindVoid:
			return Conflict.Errorf("already_replaced",
				"event_id %q was already replaced by a score of a user who is now in another partition; "+
					"replace that one, or void it and post a new score", score.EventID)
		case !record.hasLogFrom(e.At):
			req.touch(e.UserID, e.At)
			req.needLog(e.UserID)
		case e.Seq != score.Seq && !record.isVoid(e.Seq) && !record.isRemoved(e.Seq):
			return Conflict.Errorf("already_replaced",
				"event_id %q was already replaced by seq %d, which still counts; replace or void that one",
				score.EventID, e.Seq)
		}
		queue = append(append(queue, req.replacements[e.EventID]...), req.newReplacements[e.EventID]...)
	}
	return nil
}
