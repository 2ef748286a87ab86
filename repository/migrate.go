package repository

import (
	"cmp"
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"time"

	"github.com/go-sql-driver/mysql"
	"github.com/gofrs/flock"
	"github.com/libtnb/sqlite"
	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/database"
	"github.com/pressly/goose/v3/lock"

	"github.com/leaderboard-dev/leaderboard/migrations"
)

const (
	// A process waits up to migrationWait for another's migration, and looks every migrationPoll.
	// A migration tries for as long to lock a table.
	migrationWait, migrationPoll = 5 * time.Minute, 250 * time.Millisecond
	// migrationPause is left between those tries, for the statements that one has held up.
	migrationPause = 3 * time.Second
)

// Migrate brings the schema up to date and returns how many steps that took.
// Several processes may call it at once. It refuses a schema that a newer
// release has migrated.
func (db *DB) Migrate(ctx context.Context) (int, error) {
	applied, err := db.migrate(ctx)
	if err == nil {
		err = db.loadIdentity(ctx)
	}
	if err != nil {
		return 0, fmt.Errorf("migrate the database: %w", err)
	}
	return applied, nil
}

func (d mysqlDialect) migrate(ctx context.Context) (int, error) {
	locker, err := lock.NewMySQLTableLocker(lock.WithTableLockTimeout(migrationPoll, uint64(migrationWait/migrationPoll)))
	if err != nil {
		return 0, err
	}
	store, err := database.NewStore(database.DialectMySQL, goose.DefaultTablename)
	if err != nil {
		return 0, err
	}
	pool := sql.OpenDB(retryingConnector{d.migrator})
	defer pool.Close()
	for {
		applied, err := migrateUp(ctx, migrations.MySQL, goose.DialectCustom, pool,
			goose.WithLocker(locker), goose.WithStore(versionStore{store}))
		partial, ok := errors.AsType[*goose.PartialError](err)
		if !ok || !alreadyAltered(partial.Err) {
			return applied, err
		}
		if err := store.Insert(ctx, pool, database.InsertRequest{Version: partial.Failed.Source.Version}); err != nil {
			return 0, err
		}
	}
}

// A retryingConnector makes connections that repeat a statement which could not get its lock.
//
// An ALTER TABLE waits for every open transaction on its table, and all later statements
// wait behind it, so [migratorRole] makes it give up soon. It is repeated here, below goose,
// so that the process keeps goose's lock and no other one fills the pauses with its own tries.
type retryingConnector struct{ driver.Connector }

func (c retryingConnector) Connect(ctx context.Context) (driver.Conn, error) {
	conn, err := c.Connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	return retryingConn{conn.(mysqlConn)}, nil
}

type retryingConn struct{ mysqlConn }

func (c retryingConn) ExecContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Result, error) {
	const lockWaitTimeout = 1205
	for deadline := time.Now().Add(migrationWait); ; {
		result, err := c.mysqlConn.ExecContext(ctx, query, args)
		if !isMySQLError(err, lockWaitTimeout) {
			return result, err
		}
		if time.Now().After(deadline) {
			return nil, fmt.Errorf("a long transaction, such as an export or a backup, has kept a table busy for %v; "+
				"try again when it has ended: %w", migrationWait, err)
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(migrationPause):
		}
	}
}

// alreadyAltered recognises a migration whose process died between its ALTER
// TABLE, which commits by itself, and the record of it. MySQL has no IF NOT
// EXISTS for a column or an index.
func alreadyAltered(err error) bool {
	const duplicateColumn, duplicateIndex = 1060, 1061
	e, ok := errors.AsType[*mysql.MySQLError](err)
	return ok && (e.Number == duplicateColumn || e.Number == duplicateIndex)
}

// A versionStore finds goose's table in a way that works through Vitess too,
// where information_schema knows the shards' databases and not the keyspace.
type versionStore struct{ database.Store }

func (s versionStore) TableExists(ctx context.Context, db database.DBTxConn) (bool, error) {
	err := db.QueryRowContext(ctx, "SHOW TABLES LIKE '"+s.Tablename()+"'").Scan(new(string))
	if errors.Is(err, sql.ErrNoRows) {
		return false, nil
	}
	return err == nil, err
}

func (d sqliteDialect) migrate(ctx context.Context) (int, error) {
	waiting, cancel := context.WithTimeout(ctx, migrationWait)
	defer cancel()
	lock := flock.New(d.path + ".lock")
	if _, err := lock.TryLockContext(waiting, migrationPoll); err != nil {
		return 0, fmt.Errorf("wait for another migration: %w", err)
	}
	defer lock.Close()
	// The file remembers this. It lets snapshots be read beside a writer.
	if _, err := d.writes.ExecContext(ctx, "PRAGMA journal_mode = WAL"); err != nil {
		return 0, err
	}
	// The write pool has one connection, and a migration in Go needs a second beside goose's.
	pool, err := sql.Open(sqlite.DriverName, sqliteDSN(d.path, sqliteLockWait)+"&_txlock=immediate")
	if err != nil {
		return 0, err
	}
	defer pool.Close()
	return migrateUp(ctx, migrations.SQLite, goose.DialectSQLite3, pool)
}

func migrateUp(
	ctx context.Context, d migrations.Dialect, gooseDialect goose.Dialect, pool *sql.DB,
	options ...goose.ProviderOption,
) (int, error) {
	provider, err := migrations.NewProvider(d, gooseDialect, pool, options...)
	if err != nil {
		return 0, err
	}
	applied, err := provider.Up(ctx)
	if err != nil {
		return 0, err
	}
	stored, known, err := provider.GetVersions(ctx)
	return len(applied), cmp.Or(err, checkNotNewer(stored, known))
}

func checkNotNewer(stored, known int64) error {
	if stored > known {
		return fmt.Errorf("its schema is at version %d, and this release knows only up to %d; "+
			"run the newer release that migrated it, or restore a backup from before that", stored, known)
	}
	return nil
}

// CheckMigrated is for a process that starts too often to call [DB.Migrate]. It makes sure
// with a few queries, and no lock, that a MySQL database has this release's schema.
func (db *DB) CheckMigrated(ctx context.Context) error {
	provider, err := migrations.NewProvider(migrations.MySQL, goose.DialectMySQL, db.pools.Reads)
	if err != nil {
		return err
	}
	sources := provider.ListSources()
	known := sources[len(sources)-1].Version
	var stored sql.NullInt64
	err = db.pools.Reads.QueryRowContext(ctx, "SELECT MAX(version_id) FROM "+goose.DefaultTablename).Scan(&stored)
	const noSuchTable = 1146
	if err == nil && stored.Int64 < known || isMySQLError(err, noSuchTable) {
		err = fmt.Errorf("its schema is at version %d, and this release needs %d; run leaderboard migrate", stored.Int64, known)
	}
	if err = cmp.Or(err, checkNotNewer(stored.Int64, known)); err == nil {
		err = db.loadIdentity(ctx)
	}
	if err != nil {
		return fmt.Errorf("check the database: %w", err)
	}
	return nil
}
