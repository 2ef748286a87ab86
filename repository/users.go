package repository

import (
	"context"
	"database/sql"
	"slices"
	"strings"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

type userRow struct {
	UserID    string
	Nickname  string
	AvatarURL string
}

func (userRow) layout() layout {
	return layout{"users", "user_id", "nickname, avatar_url"}
}

func (r userRow) appendTo(values []any) []any {
	return append(values, r.UserID, r.Nickname, r.AvatarURL)
}

// Profiles returns the profiles of those users who have one.
func (db *DB) Profiles(ctx context.Context, userIDs []string) (map[string]ranking.Profile, error) {
	profiles := map[string]ranking.Profile{}
	query := db.reads.WithContext(ctx).Raw("SELECT user_id, nickname, avatar_url FROM users WHERE user_id IN ?", userIDs)
	err := eachRow(query, func(rows *sql.Rows) error {
		var u ranking.User
		err := rows.Scan(&u.ID, &u.Nickname, &u.AvatarURL)
		profiles[u.ID] = u.Profile
		return err
	})
	return profiles, translate(err)
}

// SaveUsers stores profiles. Of two for one user, the later wins. It opens no
// transaction, since users are on many shards; after an error, repeat it.
func (db *DB) SaveUsers(ctx context.Context, users []ranking.User) error {
	rows := make([]userRow, len(users))
	for i, u := range users {
		rows[i] = userRow{UserID: u.ID, Nickname: u.Nickname, AvatarURL: u.AvatarURL}
	}
	// Batches that lock their rows in one order cannot deadlock.
	slices.SortStableFunc(rows, func(a, b userRow) int { return strings.Compare(a.UserID, b.UserID) })
	const onEachShard = "INSERT /*vt+ MULTI_SHARD_AUTOCOMMIT=1 */" // only Vitess reads this hint
	return translate(insertChunks(db.writes.WithContext(ctx), db, onEachShard, rows, db.overwriting(userRow{}.layout())))
}

// DeleteUser deletes a profile, if there is one.
func (db *DB) DeleteUser(ctx context.Context, userID string) error {
	return translate(db.writes.WithContext(ctx).Exec("DELETE FROM users WHERE user_id = ?", userID).Error)
}
