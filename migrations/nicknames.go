package migrations

import (
	"context"
	"database/sql"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

// fillNicknames indexes the profiles that were stored before the table nicknames existed.
//
// Its progress is a row of backfills: the last user who is done, or empty once all are.
// The releases that did this work in the background kept the same row, so it goes on from theirs.
func fillNicknames(ctx context.Context, db database) error {
	progress, err := db.column(ctx, "SELECT progress FROM backfills WHERE name = 'nicknames'")
	if err != nil {
		return err
	}
	after, more := "", true
	if len(progress) > 0 {
		after = progress[0]
		more = after != ""
	}
	for more {
		if after, err = indexProfiles(ctx, db, after); err != nil {
			return err
		}
		if err := db.upsert(ctx, "backfills", "name", "progress", []any{"nicknames", after}); err != nil {
			return err
		}
		more = after != ""
	}
	return nil
}

// indexProfiles indexes the next few profiles. It returns the id of the last, which is empty if none was left.
func indexProfiles(ctx context.Context, db database, after string) (last string, err error) {
	const nextProfiles = "SELECT user_id, nickname FROM users WHERE user_id > ? ORDER BY user_id LIMIT 1000"
	const maxKeyBytes = 64
	var keys, nameless []any
	err = db.eachRow(ctx, nextProfiles, []any{after}, func(rows *sql.Rows) error {
		var nickname string
		if err := rows.Scan(&last, &nickname); err != nil {
			return err
		}
		if folded := ranking.FoldName(nickname); folded != "" {
			keys = append(keys, last, []byte(folded[:min(len(folded), maxKeyBytes)]))
		} else {
			nameless = append(nameless, last)
		}
		return nil
	})
	if err != nil {
		return "", err
	}
	if err := db.upsert(ctx, "nicknames", "user_id", "search_key", keys); err != nil {
		return "", err
	}
	if len(nameless) > 0 { // A release that did not know the table may have cleared a nickname and left its key.
		statement := "DELETE " + onEachShard + " FROM nicknames WHERE user_id IN (" + listOf("?", len(nameless)) + ")"
		_, err = db.pool.ExecContext(ctx, statement, nameless...)
	}
	return last, err
}
