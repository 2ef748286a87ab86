package repository

import (
	"database/sql"
	"errors"
	"slices"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

// A CopiedEvent is an event on its way to another contest's log.
type CopiedEvent struct {
	ranking.Event
	key []byte // the hash of the event id, which an erased event keeps after it has lost the id
	// target identifies the score that a void or unvoid is about, since a copy changes its seq.
	// It is the position of that score among its user's events, not counting voids and unvoids.
	target int64
	// isNeedless marks a void or unvoid whose score has been trimmed.
	isNeedless bool
}

// EventsToCopy returns up to limit events beyond a seq, for a copy that has n partitions.
func (s *Snapshot) EventsToCopy(after int64, limit int, n ranking.Partitions) (events []CopiedEvent, err error) {
	query := s.from("events", primary).Where("seq > ?", after).Order("seq").Limit(limit)
	err = eachEvent(query, allColumns, func(e *ranking.Event, key []byte) {
		events = append(events, CopiedEvent{Event: *e, key: slices.Clone(key)})
	})
	if err == nil {
		err = s.markReplaced(events, n)
	}
	for i := 0; i < len(events) && err == nil; i++ {
		if e := &events[i]; e.Kind.IsVoiding() {
			err = s.findTarget(e)
		}
	}
	return events, err
}

func (s *Snapshot) findTarget(e *CopiedEvent) error {
	if e.TargetSeq <= s.Partition.Upkeep.Trimming.LastSeq {
		found, err := s.EventsBySeq([]int64{e.TargetSeq})
		if e.isNeedless = found[e.TargetSeq].Kind != ranking.KindScore; err != nil || e.isNeedless {
			return err
		}
	}
	return s.from("events", "events_by_user").
		Where("user_id = ? AND target_seq = 0 AND seq < ?", e.UserID, e.TargetSeq).Count(&e.target).Error
}

// markReplaced marks each void whose score was replaced by one that goes to another partition.
// That replacement follows the void in this log, and could not be found from it in the copy.
func (s *Snapshot) markReplaced(events []CopiedEvent, n ranking.Partitions) error {
	if len(events) == 0 {
		return nil
	}
	last := events[len(events)-1].Seq
	beyond, err := s.EventsBySeq([]int64{last + 1})
	next := beyond[last+1]
	for i := range slices.Backward(events) {
		e := &events[i].Event
		isReplaced := e.Kind == ranking.KindVoid && next.Kind == ranking.KindScore && next.Replaces != ""
		if isReplaced && n.OfUser(next.UserID) != n.OfUser(e.UserID) {
			e.Replaces = next.Replaces
		}
		next = *e
	}
	return err
}

// AppendCopies numbers events and adds them to the log. It derives only the seats from them, so
// that nobody is seated twice while the boards are built.
func (tx *Tx) AppendCopies(events []CopiedEvent) error {
	scores := rowList{layout: eventsTable}
	voids := []CopiedEvent{}
	withMetadata := rowList{layout: copiedMetadataTable}
	seats := rowList{layout: seatsTable}
	for _, e := range events {
		if e.isNeedless {
			continue
		}
		tx.Partition.Seq++
		e.Event = e.Copied(tx.Partition.Seq)
		if e.Kind == ranking.KindSeat {
			seats.add(tx.Partition.ID, e.UserID, e.Period, e.Name)
		}
		if e.Kind == ranking.KindTrimmed { // The log has no gap, but is no more whole than the original's.
			tx.Partition.Upkeep.Trimming.LastSeq = e.Seq
		}
		if e.Metadata != "" {
			withMetadata.add(tx.Partition.ID, e.CopiedSeq, e.Seq)
		}
		if e.Kind.IsVoiding() {
			voids = append(voids, e)
		} else {
			tx.addEvent(&scores, &e.Event, e.key)
		}
	}
	if err := errors.Join(tx.insert(scores), tx.insert(withMetadata), tx.upsert(seats)); err != nil {
		return err
	}
	rows := rowList{layout: eventsTable}
	for _, e := range voids {
		// The index ends with seq, so this reads it in order.
		err := tx.from("events", "events_by_user").Where("user_id = ? AND target_seq = 0", e.UserID).
			Order("seq").Offset(int(e.target)).Limit(1).Select("seq").Scan(&e.TargetSeq).Error
		if err != nil {
			return err
		}
		tx.addEvent(&rows, &e.Event, nil)
	}
	return tx.insert(rows)
}

// seqsInLog returns the seqs of the scores that entries' keys name. Of copied scores, it
// finds only those with metadata.
func (s *Snapshot) seqsInLog(entries []ranking.Entry) (seqs []int64, err error) {
	var copied []int64
	for _, e := range entries {
		if e.IsCopied() {
			copied = append(copied, e.Seq)
		} else {
			seqs = append(seqs, e.Seq)
		}
	}
	if len(copied) == 0 {
		return seqs, nil
	}
	err = eachRow(s.selecting("seq", "copied_metadata", where("copied_seq IN ?", copied)), func(rows *sql.Rows) error {
		seqs = append(seqs, 0)
		return rows.Scan(&seqs[len(seqs)-1])
	})
	return seqs, err
}
