package migrations

import (
	"context"
	"database/sql"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

// fillNicknames indexes the profiles that were stored before the table nicknames existed. The
// releases that did this work in the background kept the same progress, so it goes on from theirs.
func fillNicknames(ctx context.Context, db database) error {
	return fillFromProfiles(ctx, db, "nicknames", func(names []foldedName) error {
		var keys, nameless []any
		for _, name := range names {
			if name.text != "" {
				keys = append(keys, name.userID, []byte(ranking.SearchKey(name.text)))
			} else {
				nameless = append(nameless, name.userID)
			}
		}
		err := db.upsert(ctx, "nicknames", "user_id", "search_key", keys)
		if err == nil && len(nameless) > 0 { // A release that did not know the table may have cleared a nickname and left its key.
			statement := "DELETE " + onEachShard + " FROM nicknames WHERE user_id IN (" + listOf("?", len(nameless)) + ")"
			_, err = db.pool.ExecContext(ctx, statement, nameless...)
		}
		return err
	})
}

// fillNameWords does the same for the table name_words.
func fillNameWords(ctx context.Context, db database) error {
	return fillFromProfiles(ctx, db, "name_words", func(names []foldedName) error {
		var words []any
		for _, name := range names {
			for _, key := range ranking.WordKeys(name.text) {
				words = append(words, name.userID, []byte(key))
			}
		}
		return db.upsert(ctx, "name_words", "user_id", "word", words)
	})
}

type foldedName struct{ userID, text string }

// fillFromProfiles passes all the nicknames to fill, a few at a time. Its progress is the table's
// row of backfills: the last user who is done, or empty once all are.
func fillFromProfiles(ctx context.Context, db database, table string, fill func([]foldedName) error) error {
	progress, err := db.column(ctx, "SELECT progress FROM backfills WHERE name = ?", table)
	if err != nil {
		return err
	}
	after, more := "", true
	if len(progress) > 0 {
		after = progress[0]
		more = after != ""
	}
	for more {
		const nextProfiles = "SELECT user_id, nickname FROM users WHERE user_id > ? ORDER BY user_id LIMIT 1000"
		var names []foldedName
		var last, nickname string
		err := db.eachRow(ctx, nextProfiles, []any{after}, func(rows *sql.Rows) error {
			err := rows.Scan(&last, &nickname)
			names = append(names, foldedName{last, ranking.FoldName(nickname)})
			return err
		})
		if err == nil {
			err = fill(names)
		}
		if err == nil {
			err = db.upsert(ctx, "backfills", "name", "progress", []any{table, last})
		}
		if err != nil {
			return err
		}
		after, more = last, last != ""
	}
	return nil
}
