package repository

import (
	"context"
	"database/sql"
	"maps"
	"slices"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

const maxSearchKeyBytes = 64

func searchKey(folded string) []byte { return []byte(folded[:min(len(folded), maxSearchKeyBytes)]) }

// indexNicknames stores the search keys of some users' nicknames. No transaction can span
// their shards, so it then reads the profiles, and goes on with any that have changed meanwhile.
// Whoever writes a key last has therefore seen the profile that stays.
func (db *DB) indexNicknames(ctx context.Context, nicknames map[string]string) error {
	for len(nicknames) > 0 {
		userIDs, rows := slices.Sorted(maps.Keys(nicknames)), rowList{layout: nicknamesTable}
		var nameless []string
		for _, id := range userIDs {
			if folded := ranking.FoldName(nicknames[id]); folded != "" {
				rows.add(id, searchKey(folded))
			} else {
				nameless = append(nameless, id)
			}
		}
		if err := db.upsertOnEachShard(ctx, rows, overwrite); err != nil {
			return err
		}
		if len(nameless) > 0 {
			if err := db.writes.WithContext(ctx).Exec("DELETE /*vt+ MULTI_SHARD_AUTOCOMMIT=1 */ FROM nicknames WHERE user_id IN ?", nameless).Error; err != nil {
				return translate(err)
			}
		}
		stored, err := db.Profiles(ctx, userIDs)
		if err != nil {
			return err
		}
		maps.DeleteFunc(nicknames, func(id, nickname string) bool { return nickname == stored[id].Nickname })
		for id := range nicknames {
			nicknames[id] = stored[id].Nickname
		}
	}
	return nil
}

// UsersNamed returns up to limit users whose nicknames may begin with a folded text.
func (db *DB) UsersNamed(ctx context.Context, folded string, limit int) (userIDs []string, err error) {
	from := searchKey(folded) // No byte of UTF-8 is 0xFF.
	err = db.reads.WithContext(ctx).Raw("SELECT user_id FROM nicknames WHERE search_key >= ? AND search_key < ? ORDER BY search_key LIMIT ?",
		from, append(slices.Clip(from), 0xFF), limit).Scan(&userIDs).Error
	return userIDs, translate(err)
}

// IDsBeginning returns up to limit users of the overall board whose ids begin with a text. It
// returns none for any other board, whose rows lie among those of all the others.
func (st *Standing) IDsBeginning(text string, limit int) (userIDs []string, err error) {
	if st.Board != ranking.Overall {
		return nil, nil
	}
	query := st.sql.Raw("SELECT user_id FROM ? AND user_id >= ? AND user_id < ? ORDER BY user_id LIMIT ?", st.byUser(), text, text+"\U0010FFFF", limit)
	err = eachRow(query, func(rows *sql.Rows) error {
		userIDs = append(userIDs, "")
		return rows.Scan(&userIDs[len(userIDs)-1])
	})
	return userIDs, err
}
