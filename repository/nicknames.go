package repository

import (
	"context"
	"database/sql"
	"maps"
	"slices"

	"gorm.io/gorm"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

func searchKey(folded string) []byte { return []byte(ranking.SearchKey(folded)) }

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
		if err := db.indexWords(ctx, userIDs, nicknames); err != nil {
			return err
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

// indexWords brings name_words up to date for some users. It writes nothing for those whose words are as they were.
func (db *DB) indexWords(ctx context.Context, userIDs []string, nicknames map[string]string) error {
	stored := map[string][]string{}
	query := db.reads.WithContext(ctx).Raw("SELECT user_id, word FROM name_words WHERE user_id IN ?", userIDs)
	err := eachRow(query, func(rows *sql.Rows) error {
		var userID, word string
		err := rows.Scan(&userID, &word)
		stored[userID] = append(stored[userID], word)
		return err
	})
	var outdated []string
	rows := rowList{layout: nameWordsTable}
	for _, id := range userIDs {
		keys := ranking.WordKeys(ranking.FoldName(nicknames[id]))
		if slices.Sort(stored[id]); slices.Equal(keys, stored[id]) {
			continue
		}
		if stored[id] != nil {
			outdated = append(outdated, id)
		}
		for _, key := range keys {
			rows.add(id, []byte(key))
		}
	}
	if err == nil && outdated != nil {
		const statement = "DELETE /*vt+ MULTI_SHARD_AUTOCOMMIT=1 */ FROM name_words WHERE user_id IN ?"
		err = db.writes.WithContext(ctx).Exec(statement, outdated).Error
	}
	if err != nil {
		return translate(err)
	}
	return db.upsertOnEachShard(ctx, rows, overwrite)
}

// UsersWithWord returns up to limit users whose nicknames, or one of whose words, may begin with a text.
func (db *DB) UsersWithWord(ctx context.Context, text string, limit int) (userIDs []string, err error) {
	from := searchKey(text)
	to := append(slices.Clip(from), 0xFF) // No byte of UTF-8 is 0xFF.
	for _, statement := range []string{
		"SELECT user_id FROM nicknames WHERE search_key >= ? AND search_key < ? ORDER BY search_key LIMIT ?",
		"SELECT user_id FROM name_words WHERE word >= ? AND word < ? ORDER BY word LIMIT ?",
	} {
		if err == nil && len(userIDs) < limit {
			userIDs, err = appendIDs(userIDs, db.reads.WithContext(ctx).Raw(statement, from, to, limit-len(userIDs)))
		}
	}
	return userIDs, translate(err)
}

// UsersNamed returns up to limit users after an id, in order, whose nicknames may be a folded text.
func (db *DB) UsersNamed(ctx context.Context, folded, after string, limit int) ([]string, error) {
	statement := "SELECT user_id FROM " + db.using("nicknames", "nicknames_by_key") +
		" WHERE search_key = ? AND user_id > ? ORDER BY user_id LIMIT ?"
	userIDs, err := appendIDs(nil, db.reads.WithContext(ctx).Raw(statement, searchKey(folded), after, limit))
	return userIDs, translate(err)
}

func appendIDs(userIDs []string, query *gorm.DB) ([]string, error) {
	err := eachRow(query, func(rows *sql.Rows) error {
		userIDs = append(userIDs, "")
		return rows.Scan(&userIDs[len(userIDs)-1])
	})
	return userIDs, err
}

// IDsBeginning returns up to limit users of the overall board whose ids begin with a text. It
// returns none for any other board, whose rows lie among those of all the others.
func (st *Standing) IDsBeginning(text string, limit int) ([]string, error) {
	if st.Board != ranking.Overall {
		return nil, nil
	}
	query := st.sql.Raw("SELECT user_id FROM ? AND user_id >= ? AND user_id < ? ORDER BY user_id LIMIT ?", st.byUser(), text, text+"\U0010FFFF", limit)
	return appendIDs(nil, query)
}
