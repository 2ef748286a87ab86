package repository

import (
	"context"
	"database/sql"
	"slices"

	"gorm.io/gorm"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

// Keys are changed under their contest's lock, so that none can outlive it. No board depends
// on them, so the contest keeps its version.

// IssueKey stores a key, unless its contest has limit keys that have not expired. It deletes those that have.
func (db *DB) IssueKey(ctx context.Context, k ranking.IssuedKey, limit int) error {
	return translate(db.transactLocked(ctx, k.ContestID, false, func(tx *gorm.DB, _ *ranking.Partition) error {
		const deleteExpired = "DELETE FROM issued_keys WHERE contest_id = ? AND expires_at <= ?"
		if err := tx.Exec(deleteExpired, k.ContestID, int64(k.IssuedAt)).Error; err != nil {
			return err
		}
		keys, err := findKeys(tx, where("contest_id = ?", k.ContestID))
		if err != nil {
			return err
		}
		if len(keys) >= limit {
			return ranking.Conflict.Errorf("too_many_keys", "a contest may have %d keys; revoke one first", limit)
		}
		return tx.Exec("INSERT INTO issued_keys ("+keyColumns+") VALUES (?, ?, ?, ?, ?, ?)",
			k.ContestID, storedDigest(k.Digest), k.Role, k.Label, int64(k.IssuedAt), (*int64)(k.ExpiresAt)).Error
	}))
}

// RevokeKey deletes the key that has an id, and returns it.
func (db *DB) RevokeKey(ctx context.Context, contestID, keyID string) (revoked ranking.IssuedKey, err error) {
	err = db.transactLocked(ctx, contestID, false, func(tx *gorm.DB, _ *ranking.Partition) error {
		keys, err := findKeys(tx, where("contest_id = ?", contestID))
		if err != nil {
			return err
		}
		i := slices.IndexFunc(keys, func(k ranking.IssuedKey) bool { return k.ID() == keyID })
		if i < 0 {
			return ranking.NotFound.Errorf("key_not_found", "the contest has no key with this id")
		}
		revoked = keys[i]
		const statement = "DELETE FROM issued_keys WHERE contest_id = ? AND digest = ?"
		return tx.Exec(statement, contestID, storedDigest(revoked.Digest)).Error
	})
	return revoked, translate(err)
}

// IssuedKeys returns all the keys of a contest.
func (s *Snapshot) IssuedKeys() ([]ranking.IssuedKey, error) {
	return findKeys(s.sql, where("contest_id = ?", s.Partition.ID))
}

// FindKeys returns those that are stored of some keys of some contests.
func (db *DB) FindKeys(ctx context.Context, contestIDs []string, digests []ranking.KeyDigest) ([]ranking.IssuedKey, error) {
	values := make([]sql.Null[[]byte], len(digests))
	for i, digest := range digests {
		values[i] = storedDigest(digest)
	}
	keys, err := findKeys(db.reads.WithContext(ctx), where("contest_id IN ? AND digest IN ?", contestIDs, values))
	return keys, translate(err)
}

// storedDigest is one value to GORM, which may take a bare slice of bytes for a list.
func storedDigest(d ranking.KeyDigest) sql.Null[[]byte] {
	return sql.Null[[]byte]{V: d[:], Valid: true}
}

const keyColumns = "contest_id, digest, role, label, issued_at, expires_at"

func findKeys(session *gorm.DB, rows condition) (keys []ranking.IssuedKey, err error) {
	err = eachRow(session.Raw("SELECT "+keyColumns+" FROM issued_keys WHERE ?", rows), func(rows *sql.Rows) error {
		var k ranking.IssuedKey
		var digest sql.RawBytes
		var expiresAt *int64
		err := rows.Scan(&k.ContestID, &digest, &k.Role, &k.Label, (*int64)(&k.IssuedAt), &expiresAt)
		copy(k.Digest[:], digest)
		k.ExpiresAt = (*ranking.Instant)(expiresAt)
		keys = append(keys, k)
		return err
	})
	return keys, err
}
