package repository

import (
	"context"
	"crypto/sha256"
	"maps"
	"slices"

	"gorm.io/gorm"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

// The table participants maps a user to their contests, which no index of the log
// does. It covers only small contests, of which there can be very many. Large ones
// are few enough to query directly, so their writes are spared the extra row.
//
// contests.participants_seq says up to which event the table is complete. A commit
// advances it only if it was at the end of the log. So it stays behind once a contest
// is large, and from then on that contest's log is queried.

// maxIndexedEvents is the longest log whose users are put in participants.
const maxIndexedEvents = 10_000

// indexesParticipants treats a contest with partitions as large. Such a contest is made to grow,
// and `leaderboard copy` appends to its log without listing the users.
func indexesParticipants(p *ranking.Partition) bool {
	return p.Seq <= maxIndexedEvents && !p.Partitions.Several()
}

// keyOfUser is the form in which participants holds a user. Stored rows have this hash, and not the id.
func keyOfUser(userID string) []byte {
	sum := sha256.Sum256([]byte(userID))
	return sum[:16]
}

func participantRows(contestID string, userIDs ...string) rowList {
	rows := rowList{layout: participantsTable}
	for _, id := range userIDs {
		rows.add(contestID, keyOfUser(id))
	}
	return rows
}

// ContestsOf returns the ids of the contests, deleted ones too, in which a user
// has events or is still being erased.
func (db *DB) ContestsOf(ctx context.Context, userID string) ([]string, error) {
	found := map[string]bool{}
	collect := func(query *gorm.DB) error {
		var ids []string
		err := query.Pluck("contest_id", &ids).Error
		for _, id := range ids {
			found[id] = true
		}
		return err
	}
	for after, more := "", true; more; {
		ids, err := db.missingParticipants(ctx, after)
		more = len(ids) > 0
		if more {
			after = ids[len(ids)-1]
			events := db.reads.WithContext(ctx).Table("?", where(db.using("events", "events_by_user")))
			// Without schema tracking, Vitess loses rows of a DISTINCT that spans shards.
			err = collect(events.Where("contest_id IN ? AND user_id = ?", ids, userID).Group("contest_id"))
		}
		if err != nil {
			return nil, translate(err)
		}
	}
	err := collect(db.reads.WithContext(ctx).Table("participants").Where("user_key = ?", keyOfUser(userID)))
	return slices.Sorted(maps.Keys(found)), translate(err)
}

// missingParticipants returns the next page of the contests that the table does not cover.
func (db *DB) missingParticipants(ctx context.Context, after string) (ids []string, err error) {
	const perQuery = 500
	err = db.reads.WithContext(ctx).Table("?", where(db.using("contests", "contests_participants_missing"))).
		Where("participants_missing = TRUE AND contest_id > ?", after).Order("contest_id").Limit(perQuery).
		Pluck("contest_id", &ids).Error
	return ids, err
}

// ForgetParticipant is the last step of an erasure. A user who has scored again
// since the step before stays listed.
func (tx *Tx) ForgetParticipant(userID string) error {
	seqs, err := tx.FirstEvents(userID, 1)
	if err != nil || len(seqs) > 0 {
		return err
	}
	return tx.deleteRows("participants", where("user_key = ?", keyOfUser(userID)))
}

// ForgetParticipantOfDeleted is [Tx.ForgetParticipant] for a contest that was deleted.
func (db *DB) ForgetParticipantOfDeleted(ctx context.Context, contestID, userID string) error {
	const statement = "DELETE FROM participants WHERE contest_id = ? AND user_key = ?"
	return translate(db.writes.WithContext(ctx).Exec(statement, contestID, keyOfUser(userID)).Error)
}
