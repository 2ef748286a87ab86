package migrations

import (
	"context"
	"crypto/sha256"
)

// fillParticipants lists the users of the small contests that were written before the
// table participants existed. Its progress is each contest's participants_seq.
//
// It leaves out the contests that the table does not cover: those of over 10,000 events,
// and those with partitions. An erasure searches their logs, as it does those of deleted contests.
func fillParticipants(ctx context.Context, db database) error {
	// In a JSON string a quote is escaped, so no title matches.
	const nextContests = `SELECT contest_id FROM contests
		WHERE participants_missing = TRUE AND contest_id > ?
			AND seq <= 10000 AND NOT deleted AND INSTR(settings, '"partitions":') = 0
		ORDER BY contest_id LIMIT 50`
	for after := ""; ; {
		contestIDs, err := db.column(ctx, nextContests, after)
		if err != nil || len(contestIDs) == 0 {
			return err
		}
		if err := listUsers(ctx, db, contestIDs); err != nil {
			return err
		}
		after = contestIDs[len(contestIDs)-1]
	}
}

func listUsers(ctx context.Context, db database, contestIDs []string) error {
	// Seals and erased events have no user.
	const usersOfContest = "SELECT DISTINCT user_id FROM events WHERE contest_id = ? AND user_id <> ''"
	var rows []any
	for _, contestID := range contestIDs {
		userIDs, err := db.column(ctx, usersOfContest, contestID)
		if err != nil {
			return err
		}
		for _, userID := range userIDs {
			hash := sha256.Sum256([]byte(userID))
			rows = append(rows, contestID, hash[:16])
		}
	}
	if err := db.upsert(ctx, "participants", "contest_id", "user_key", rows); err != nil {
		return err
	}
	return db.execIn(ctx, "UPDATE "+onEachShard+" contests SET participants_seq = seq WHERE contest_id IN", contestIDs)
}
