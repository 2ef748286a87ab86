package repository

import (
	"database/sql"
	"slices"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

// The table event_dates is an index of the log by date, which only a contest that trims pays for.

// IndexDates adds up to limit new events to the index, and reports whether it then has the whole log.
// It notes each removal in its user's base, which is why nothing may be trimmed before that.
func (tx *Tx) IndexDates(now ranking.Instant, limit int) (isWhole bool, err error) {
	p := tx.Partition
	var events []ranking.Event
	var e ranking.Event
	query := tx.from("events", primary).Where("seq > ?", p.Upkeep.Trimming.Dated).Order("seq").Limit(limit)
	err = eachRow(query.Select("seq, kind, user_id, at, target_seq"), func(rows *sql.Rows) error {
		err := rows.Scan(&e.Seq, (*string)(&e.Kind), &e.UserID, (*int64)(&e.At), &e.TargetSeq)
		events = append(events, e)
		return err
	})
	if err != nil || len(events) == 0 {
		return true, err
	}
	p.Upkeep.Trimming.Dated = events[len(events)-1].Seq

	var targetSeqs []int64
	for _, e := range events {
		if e.Kind.IsVoiding() {
			targetSeqs = append(targetSeqs, e.TargetSeq)
		}
	}
	targets, err := tx.EventsBySeq(targetSeqs)
	if err != nil {
		return false, err
	}
	rows := rowList{layout: eventDatesTable}
	for _, e := range events {
		switch target, isKept := targets[e.TargetSeq]; {
		case e.Kind.IsSealing(), e.Kind == ranking.KindTrimmed:
			continue
		case e.Kind == ranking.KindErased: // It has lost its date, and must still stop a retry for as long as it would have.
			e.At = now
		case isKept: // A score may be dated after its void, which must not go first.
			e.At = max(e.At, target.At)
		}
		rows.add(p.ID, int64(e.At), e.Seq)
	}
	if err := tx.insert(rows); err != nil {
		return false, err
	}
	return len(events) < limit, tx.noteRemovals(events)
}

func (tx *Tx) noteRemovals(events []ranking.Event) error {
	removals := slices.DeleteFunc(events, func(e ranking.Event) bool { return !e.Kind.Removes() })
	if len(removals) == 0 {
		return nil
	}
	var userIDs []string
	for _, e := range removals {
		userIDs = append(userIDs, e.UserID)
	}
	rs := newRecords(userIDs)
	if err := tx.readBaseSlots(rs, map[ranking.Slot][]string{ranking.BaseHead: userIDs}); err != nil {
		return err
	}
	heads := map[string]ranking.Base{}
	for _, e := range removals {
		r := rs[e.UserID]
		head := r.Base[ranking.BaseHead]
		head.NoteRemoval(&e)
		r.Base = ranking.Base{ranking.BaseHead: head}
		heads[e.UserID] = r.Base
	}
	return tx.SaveBases(heads)
}

// OldestDates returns the first entries of the index, of those that are dated before a time.
func (s *Snapshot) OldestDates(before ranking.Instant, limit int) (stamps []ranking.Stamp, err error) {
	query := s.from("event_dates", primary).Where("at < ?", int64(before)).Order("at, seq").Limit(limit)
	err = eachRow(query.Select("at, seq"), func(rows *sql.Rows) error {
		var stamp ranking.Stamp
		err := rows.Scan((*int64)(&stamp.At), &stamp.Seq)
		stamps = append(stamps, stamp)
		return err
	})
	return stamps, err
}

func (tx *Tx) deleteDatesThrough(last ranking.Stamp) error {
	at := int64(last.At)
	if err := tx.deleteRows("event_dates", where("at < ?", at)); err != nil {
		return err
	}
	return tx.deleteRows("event_dates", where("at = ? AND seq <= ?", at, last.Seq))
}
