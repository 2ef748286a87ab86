package repository

import (
	"cmp"
	"maps"
	"slices"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

// Trim deals with the events of some of [Snapshot.OldestDates], from the first on: it folds the scores into
// their users' bases, and deletes what no longer decides anything. No board changes.
func (tx *Tx) Trim(due []ranking.Stamp) error {
	seqs := make([]int64, len(due))
	for i, stamp := range due {
		seqs[i] = stamp.Seq
	}
	events, err := tx.EventsBySeq(seqs)
	if err != nil {
		return err
	}
	scores := map[string][]ranking.Event{}
	lastStatus := map[string]int64{}
	var gone []int64
	for _, seq := range seqs {
		switch e, isThere := events[seq]; {
		case !isThere:
		case e.Kind == ranking.KindScore:
			scores[e.UserID] = append(scores[e.UserID], e)
			gone = append(gone, seq)
		case e.Kind.IsVoiding(), e.Kind == ranking.KindErased:
			gone = append(gone, seq)
		case tx.Partition.MayOutdate(&e):
			lastStatus[e.UserID] = max(lastStatus[e.UserID], seq)
		}
	}
	stubs, err := tx.foldIntoBases(scores)
	if err != nil {
		return err
	}
	outdated, err := tx.outdatedStatuses(lastStatus)
	if err != nil {
		return err
	}
	last := due[len(due)-1]
	return cmp.Or(tx.deleteEvents(append(gone, outdated...), stubs, last.At+1), tx.deleteDatesThrough(last))
}

// foldIntoBases takes each user's scores in order, and returns those that are to stay as stubs.
func (tx *Tx) foldIntoBases(scores map[string][]ranking.Event) (stubs []int64, err error) {
	if len(scores) == 0 {
		return nil, nil
	}
	p := tx.Partition
	userIDs := slices.Sorted(maps.Keys(scores))
	slots := map[ranking.Slot][]string{}
	first, last := p.Seq, int64(0)
	for _, id := range userIDs {
		for i := range scores[id] {
			e := &scores[id][i]
			first, last = min(first, e.Seq), max(last, e.Seq)
			for _, slot := range p.BaseSlots(e) {
				if users := slots[slot]; len(users) == 0 || users[len(users)-1] != id {
					slots[slot] = append(users, id)
				}
			}
		}
	}
	rs := newRecords(userIDs)
	if err := tx.readBaseSlots(rs, slots); err != nil {
		return nil, err
	}
	if err := tx.readLogs(rs, where("user_id IN ? AND target_seq BETWEEN ? AND ?", userIDs, first, last), noLimit); err != nil {
		return nil, err
	}
	if err := tx.readSeals(rs); err != nil {
		return nil, err
	}
	changed := make(map[string]ranking.Base, len(rs))
	for id, r := range rs {
		var stub int64
		if changed[id], stub = r.Trim(p, scores[id]); stub != 0 {
			stubs = append(stubs, stub)
		}
	}
	return stubs, tx.SaveBases(changed)
}

// outdatedStatuses returns the needless ones among each user's events up to a seq. Few scores are left among those.
func (tx *Tx) outdatedStatuses(through map[string]int64) (seqs []int64, err error) {
	var terms []condition
	for userID, seq := range through {
		terms = append(terms, where("user_id = ? AND target_seq = 0 AND seq <= ?", userID, seq))
	}
	rs := records{}
	for matches := range anyOf(tx.db, terms) {
		kinds := []string{string(ranking.KindScore), string(ranking.KindTrimmed)}
		if err := tx.readLogs(rs, where("? AND kind NOT IN ?", matches, kinds), noLimit); err != nil {
			return nil, err
		}
	}
	for _, r := range rs {
		seqs = append(seqs, tx.Partition.Outdated(r.Log)...)
	}
	return seqs, nil
}

// deleteEvents deletes events, except that it turns some of them into stubs.
func (tx *Tx) deleteEvents(seqs, stubs []int64, before ranking.Instant) error {
	p := tx.Partition
	p.NoteTrimmed(before, len(seqs)-len(stubs), slices.Max(append(seqs, 0)))
	if len(stubs) > 0 {
		err := tx.execLater("UPDATE "+tx.db.using("events", primary)+" SET kind = ?, event_key = NULL, "+noContent+
			" WHERE contest_id = ? AND seq IN ?", string(ranking.KindTrimmed), p.ID, stubs)
		if err != nil {
			return err
		}
	}
	slices.Sort(stubs)
	seqs = slices.DeleteFunc(seqs, func(seq int64) bool {
		_, isStub := slices.BinarySearch(stubs, seq)
		return isStub
	})
	for chunk := range slices.Chunk(seqs, maxListItems) {
		if err := tx.deleteRows("events", where("seq IN ?", chunk)); err != nil {
			return err
		}
	}
	return nil
}

// SeqAfter returns a seq up to which the log has at most count events beyond another, and
// fewer only at its end. It passes over the gaps of a trimmed log.
func (s *Snapshot) SeqAfter(after, count int64) (seq int64, err error) {
	if after >= s.Partition.Upkeep.Trimming.LastSeq {
		return after + count, nil
	}
	err = s.from("events", primary).Where("seq > ?", after).Order("seq").Offset(int(count - 1)).Limit(1).
		Select("seq").Scan(&seq).Error
	return cmp.Or(seq, s.Partition.Seq), err
}
