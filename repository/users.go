package repository

import (
	"context"
	"database/sql"
	"maps"
	"slices"
	"strings"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

// Profiles returns the profiles of those users who have one.
func (db *DB) Profiles(ctx context.Context, userIDs []string) (map[string]ranking.Profile, error) {
	profiles := map[string]ranking.Profile{}
	const statement = "SELECT user_id, nickname, avatar_url FROM users WHERE user_id IN ?"
	query := db.reads.WithContext(ctx).Raw(statement, userIDs)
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
	// Batches that lock their rows in one order cannot deadlock.
	byID := func(a, b ranking.User) int { return strings.Compare(a.ID, b.ID) }
	sorted := slices.SortedStableFunc(slices.Values(users), byID)
	rows := rowList{layout: usersTable}
	for _, u := range sorted {
		rows.add(u.ID, u.Nickname, u.AvatarURL)
	}
	nicknames := make(map[string]string, len(users))
	for _, u := range sorted {
		nicknames[u.ID] = u.Nickname
	}
	err := db.changeProfiles(ctx, maps.Keys(nicknames), func() error { return db.upsertOnEachShard(ctx, rows, overwrite) })
	if err != nil {
		return err
	}
	return db.indexNicknames(ctx, nicknames)
}

// upsertOnEachShard changes the rows that exist by a pattern of [layout.assignments].
func (db *DB) upsertOnEachShard(ctx context.Context, rows rowList, pattern string) error {
	const onEachShard = "INSERT /*vt+ MULTI_SHARD_AUTOCOMMIT=1 */" // only Vitess reads this hint
	return translate(insertion{rows, rows.assignments(pattern)}.send(ctx, db.pools.Writes, db, onEachShard))
}

// DeleteUser deletes a profile, if there is one.
func (db *DB) DeleteUser(ctx context.Context, userID string) error {
	err := db.changeProfiles(ctx, slices.Values([]string{userID}), func() error {
		return translate(db.writes.WithContext(ctx).Exec("DELETE FROM users WHERE user_id = ?", userID).Error)
	})
	if err != nil {
		return err
	}
	return db.indexNicknames(ctx, map[string]string{userID: ""})
}
