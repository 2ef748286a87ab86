package repository

import (
	"database/sql"

	"gorm.io/gorm"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

// sealingEvents starts a query on the seals and unseals beyond a seq. They have no user,
// and unlike erased events they have a target_seq, so the index finds just them.
func (s *Snapshot) sealingEvents(after int64) *gorm.DB {
	return s.from("events", "events_by_user").Where("user_id = '' AND target_seq > ?", after)
}

// readSeals gives records the seals that a replay of their logs needs.
func (s *Snapshot) readSeals(rs records) error {
	if !s.Partition.HasSealedPeriods() {
		return nil
	}
	seals := map[string]int64{}
	firstSeq := s.Partition.Seq
	for _, r := range rs {
		r.Seals = seals
		if r.LongLog || s.Partition.MayHaveBases() {
			firstSeq = 0
		} else if len(r.Log) > 0 {
			firstSeq = min(firstSeq, r.Log[0].Seq)
		}
	}
	if firstSeq >= s.Partition.Upkeep.Seals.LastSeq {
		return nil
	}
	query := s.sealingEvents(firstSeq).Select("seq, kind, period").Order("target_seq")
	return eachRow(query, func(rows *sql.Rows) error {
		var seq int64
		var kind, period string
		err := rows.Scan(&seq, &kind, &period)
		seals[period] = seq
		if ranking.EventKind(kind) == ranking.KindUnseal {
			delete(seals, period)
		}
		return err
	})
}

// SealDue appends the seals that the setting seal_after calls for by now, and reports
// whether that has changed the partition.
func (tx *Tx) SealDue(now ranking.Instant) (changed bool, err error) {
	events, changed, err := tx.Partition.SealDue(now, tx.usedPeriods)
	if err != nil || !changed {
		return false, err
	}
	return true, tx.Append(events)
}

// usedPeriods lists the periods that have entries or pending scores. It may repeat one.
func (s *Snapshot) usedPeriods() (periods []string, err error) {
	// The names of the live boards of periods sort between these two.
	const from, to = "live|", "live||"
	var names []string
	err = s.from("boards", primary).Where("board > ? AND board < ?", from, to).Pluck("board", &names).Error
	if err == nil && s.Partition.Upkeep.Verdicts {
		var pending []string
		err = s.from("cells", primary).Where("pending > 0 AND board > ? AND board < ?", from, to).
			Distinct().Pluck("board", &pending).Error
		names = append(names, pending...)
	}
	for _, name := range names {
		if b := ranking.ParseBoard(name); b.Division == "" {
			periods = append(periods, b.Period)
		}
	}
	return periods, err
}
