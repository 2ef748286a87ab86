package migrations

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"strings"
)

// fillParticipants lists the users of the small contests that were written before the
// table participants existed. Its progress is each contest's participants_seq.
//
// It leaves out the contests that the table does not cover: those of over 10,000 events,
// and those with partitions. An erasure searches their logs, as it does those of deleted contests.
func fillParticipants(ctx context.Context, db database) error {
	// In a JSON string a quote is escaped, so no title matches.
	const nextContests = `SELECT contest_id, seq FROM contests
		WHERE participants_missing = TRUE AND contest_id > ?
			AND seq <= 10000 AND NOT deleted AND INSTR(settings, '"partitions":') = 0
		ORDER BY contest_id LIMIT 50`
	for after := ""; ; {
		var logs []logEnd
		err := db.eachRow(ctx, nextContests, []any{after}, func(rows *sql.Rows) error {
			var end logEnd
			err := rows.Scan(&end.contestID, &end.seq)
			logs = append(logs, end)
			return err
		})
		if err != nil || len(logs) == 0 {
			return err
		}
		if err := listUsers(ctx, db, logs); err != nil {
			return err
		}
		if err := markCovered(ctx, db, logs); err != nil {
			return err
		}
		after = logs[len(logs)-1].contestID
	}
}

// A logEnd is how long a contest's log was before its users were read.
type logEnd struct {
	contestID string
	seq       int64
}

func listUsers(ctx context.Context, db database, logs []logEnd) error {
	// Seals and erased events have no user.
	const usersOfContest = "SELECT DISTINCT user_id FROM events WHERE contest_id = ? AND user_id <> ''"
	var rows []any
	for _, end := range logs {
		userIDs, err := db.column(ctx, usersOfContest, end.contestID)
		if err != nil {
			return err
		}
		for _, userID := range userIDs {
			hash := sha256.Sum256([]byte(userID))
			rows = append(rows, end.contestID, hash[:16])
		}
	}
	return db.upsert(ctx, "participants", "contest_id", "user_key", rows)
}

// markCovered stores the seqs that were read, and not the current ones. No lock is held, so a
// contest that was written to meanwhile must stay one whose log an erasure searches.
func markCovered(ctx context.Context, db database, logs []logEnd) error {
	var cases, contestIDs []any
	for _, end := range logs {
		cases = append(cases, end.contestID, end.seq)
		contestIDs = append(contestIDs, end.contestID)
	}
	statement := "UPDATE " + onEachShard + " contests SET participants_seq = CASE contest_id" +
		strings.Repeat(" WHEN ? THEN ?", len(logs)) + " END WHERE contest_id IN (" + listOf("?", len(logs)) + ")"
	_, err := db.pool.ExecContext(ctx, statement, append(cases, contestIDs...)...)
	return err
}
