// Package repository keeps contests in MySQL or SQLite, through GORM.
//
// There are two ways into a partition. [DB.Read] gives a [Snapshot] of one
// moment, and [DB.Write] gives a [Tx] that holds the partition's lock. Neither
// can reach another partition or the users table, so a sharded database serves
// each from one shard.
package repository

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"gorm.io/gorm"
	"gorm.io/gorm/logger"

	"github.com/leaderboard-dev/leaderboard/internal/limit"
	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository/ranges"
)

// A DB is a database. Reads and writes have a pool each, so that neither can
// take all the connections of the other.
type DB struct {
	// Shape may be set before the first write. Any Shape reads what another wrote.
	Shape ranges.Shape
	// MaxReplay may be set likewise, to less than [ranking.MaxReplayEvents].
	MaxReplay int
	// MaxUserReplay may be set likewise, to less than [ranking.MaxUserReplayEvents].
	MaxUserReplay int

	dialect
	identity      string
	locks         *locks
	memory        ranges.Memory
	recent        limit.Cache[string, *recentState]
	retried       limit.Cache[string, struct{}] // the partitions that have lately had a retry
	pending       limit.Cache[string, *pendingScores]
	reads, writes *gorm.DB
	pools         Pools
}

// readConns is the size of the read pool. An export takes a second connection
// while it holds a snapshot, so there must be more than there are exports.
const readConns = 16

// Pools are the connection pools of a DB.
type Pools struct{ Reads, Writes *sql.DB }

// A dialect is all that differs between MySQL and SQLite.
type dialect interface {
	gorm(pool *sql.DB) gorm.Dialector
	migrate(ctx context.Context) (applied int, err error)
	// place says where the database is. It differs between clones, but not between the addresses of one database.
	place(ctx context.Context, pool *sql.DB) (string, error)
	// check runs writes that change nothing, to see whether they are refused.
	check(ctx context.Context, writes *sql.DB) error
	// insertRows is how many rows go in one INSERT.
	insertRows() int
	// overwriting ends an INSERT that replaces the rows which exist.
	overwriting(layout) string
	// takesSeveralStatements reports whether one query may have several results.
	takesSeveralStatements() bool
	// orTerms is how many alternatives one statement may list and still have
	// the planner seek to each.
	orTerms() int
	// using and ignoring name a table with a hint about one of its indexes.
	// Statistics lag behind a board that grows fast, and a wrong plan would
	// walk the board.
	using(table, index string) string
	ignoring(table, index string) string
	// within is the condition for the keys of a span.
	within(span ranges.Span) condition
	// operand lets a query with a LIMIT of its own be part of a UNION.
	operand(query condition) condition
	// deleteSome is a DELETE of a bounded number of one partition's rows. Its
	// arguments are the partition and the bound.
	deleteSome(table, primaryKey string) string
	// giveWay pauses a long job between its transactions, if other writers could not otherwise get the lock.
	giveWay()
	// scrub removes the old copies of changed rows from the database's files.
	scrub(ctx context.Context) error
	// isContention reports a failure that another try would probably not meet.
	isContention(err error) bool
	isDuplicate(err error) bool
}

const primary = "PRIMARY"

func open(d dialect, pools Pools) (*DB, error) {
	config := func() *gorm.Config {
		// GORM's logger would print users' values; errors are logged by callers.
		return &gorm.Config{Logger: logger.Discard, SkipDefaultTransaction: true, DisableAutomaticPing: true}
	}
	db := &DB{
		Shape:         ranges.DefaultShape,
		MaxReplay:     ranking.MaxReplayEvents,
		MaxUserReplay: ranking.MaxUserReplayEvents,
		dialect:       d,
		locks:         newLocks(),
		memory:        ranges.NewMemory(),
		recent:        newRecentStates(),
		retried:       newRetriedPartitions(),
		pending:       newPendingScores(),
		pools:         pools,
	}
	var readErr, writeErr error
	db.reads, readErr = gorm.Open(d.gorm(pools.Reads), config())
	db.writes, writeErr = gorm.Open(d.gorm(pools.Writes), config())
	if err := errors.Join(readErr, writeErr); err != nil {
		return nil, errors.Join(fmt.Errorf("open the database: %w", err), db.Close())
	}
	return db, nil
}

// Pools exposes the pools, for their statistics.
func (db *DB) Pools() Pools { return db.pools }

// Ping reports whether the database answers. A read-only MySQL does not count.
func (db *DB) Ping(ctx context.Context) error { return translate(db.pools.Reads.PingContext(ctx)) }

// Close closes every connection.
func (db *DB) Close() error { return errors.Join(db.pools.Reads.Close(), db.pools.Writes.Close()) }
