package repository

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"strings"

	"github.com/cespare/xxhash/v2"
)

// Identity is a short text that is the same for every process on this database, and
// differs from that of any other. It is known after [DB.Migrate] or [DB.CheckMigrated].
//
// It comes from a random token in the database, so neither a proxy nor a switchover
// changes it. A clone has the same token, so the database's place is mixed in.
func (db *DB) Identity() string { return db.identity }

func (db *DB) loadIdentity(ctx context.Context) error {
	token, err := db.identityToken(ctx)
	if err != nil {
		return fmt.Errorf("read or store its identity: %w", withAdvice(err))
	}
	place, err := db.place(ctx, db.pools.Reads)
	if err != nil {
		return fmt.Errorf("read its identity: %w", err)
	}
	if db.isSharded, err = db.hasShards(ctx, db.pools.Reads); err != nil {
		return fmt.Errorf("read its version: %w", err)
	}
	db.identity = fmt.Sprintf("%016x", xxhash.Sum64String(token+" "+place))
	return nil
}

// identityToken adds the token if there is none. Of several processes that do so at once, the first wins.
func (db *DB) identityToken(ctx context.Context) (token string, err error) {
	const query = "SELECT token FROM database_identity WHERE id = 1"
	if err = db.pools.Reads.QueryRowContext(ctx, query).Scan(&token); !errors.Is(err, sql.ErrNoRows) {
		return token, err
	}
	_, err = db.pools.Writes.ExecContext(ctx, "INSERT INTO database_identity (id, token) VALUES (1, ?)", rand.Text())
	if err == nil || db.isDuplicate(err) {
		err = db.pools.Reads.QueryRowContext(ctx, query).Scan(&token)
	}
	return token, err
}

// The place of a MySQL database is only its name, since its server changes in a switchover.
// Some servers ignore the name's case, and Vitess lets a DSN add a tablet type after an @.
func (mysqlDialect) place(ctx context.Context, pool *sql.DB) (string, error) {
	var name string
	err := pool.QueryRowContext(ctx, "SELECT DATABASE()").Scan(&name)
	name, _, _ = strings.Cut(name, "@")
	return strings.ToLower(name), err
}

func (d sqliteDialect) place(context.Context, *sql.DB) (string, error) { return fileID(d.path) }

func (mysqlDialect) hasShards(ctx context.Context, pool *sql.DB) (bool, error) {
	var version string
	err := pool.QueryRowContext(ctx, "SELECT CONCAT(@@version, @@version_comment)").Scan(&version)
	// An operator can change the version that Vitess gives, but its comment always names a revision.
	return strings.Contains(version, "Vitess") || strings.Contains(version, "Git revision"), err
}

func (sqliteDialect) hasShards(context.Context, *sql.DB) (bool, error) { return false, nil }
