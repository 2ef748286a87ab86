// Package repository keeps contests in MySQL or SQLite, through GORM.
//
// There are two ways into a partition. [DB.Read] gives a [Snapshot] of one
// moment, and [DB.Write] gives a [Tx] that holds the partition's lock. Neither
// can reach another partition or the users table, so a sharded database serves
// each from one shard. [DB.ReadOptimistically] and [DB.WriteBatch] are the same
// in fewer round trips: they start from the version that the instance knows, under a guard.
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
	"github.com/leaderboard-dev/leaderboard/repository/memory"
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
	// Memory may be set before the first use. By default it holds nothing.
	Memory *memory.Boards

	dialect
	identity      string
	isSharded     bool // a transaction must stay within one partition
	locks         *locks
	rangeMemory   ranges.Memory
	known         limit.Cache[string, *knownState]
	cares         limit.Cache[string, Care] // of the partitions whose batches have lately needed some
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
	// hasShards reports whether partitions may be on different servers.
	hasShards(ctx context.Context, pool *sql.DB) (bool, error)
	// check runs writes that change nothing, to see whether they are refused.
	check(ctx context.Context, writes *sql.DB) error
	// insertRows is how many rows go in one INSERT.
	insertRows() int
	// updating ends an INSERT that changes the rows which exist. In its assignments,
	// NEW(column) stands for the value that was to be inserted.
	updating(assignments string) string
	// lockingAtOnce ends a SELECT that locks its rows, and fails rather than wait for them.
	lockingAtOnce() string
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
		Memory:        memory.New(0),
		isSharded:     true, // until the server has been asked
		rangeMemory:   ranges.NewMemory(),
		known:         newKnownStates(),
		cares:         newCares(),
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
