package testkit_test

import (
	"context"
	"database/sql"
	"errors"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m) }

func TestMySQLDatabasesAreSeparate(t *testing.T) {
	server := testkit.SharedMySQL(t)
	for range 2 {
		execute(t, openMySQL(t, server.NewDatabase(t)), "CREATE TABLE only_once (n INT)")
	}
}

func TestABorrowedDatabaseKeepsItsTablesAndLosesItsRows(t *testing.T) {
	server := testkit.SharedMySQL(t)
	t.Run("the first borrower", func(t *testing.T) {
		db := openMySQL(t, server.BorrowDatabase(t))
		execute(t, db, "CREATE TABLE numbers (n INT)")
		execute(t, db, "INSERT INTO numbers VALUES (7)")
	})
	next, beside := openMySQL(t, server.BorrowDatabase(t)), openMySQL(t, server.BorrowDatabase(t))
	require.Empty(t, testkit.Column(t, next, "SELECT n FROM numbers"))
	require.Empty(t, testkit.Column(t, beside, "SHOW TABLES"), "a database has one borrower at a time")
}

func TestMySQLKeepsCommitsThroughACrash(t *testing.T) {
	server := testkit.StartMySQL(t)
	dsn := server.NewDatabase(t)
	db := openMySQL(t, dsn)
	execute(t, db, "CREATE TABLE numbers (n INT)")
	execute(t, db, "INSERT INTO numbers VALUES (7)")

	server.Stop(t)
	if db.PingContext(t.Context()) == nil {
		t.Fatal("a stopped server answered")
	}
	server.Start(t)

	var n int
	if err := db.QueryRow("SELECT n FROM numbers").Scan(&n); err != nil || n != 7 {
		t.Fatalf("after the restart: got %d, %v; want 7", n, err)
	}
}

func TestRedisDatabasesAreSeparate(t *testing.T) {
	server := testkit.SharedRedis(t)
	for range 2 {
		isNew, err := openRedis(t, server.NewDatabase(t)).SetNX(t.Context(), "only-once", 1, 0).Result()
		if err != nil || !isNew {
			t.Fatalf("SETNX: got %v, %v; want a new key", isNew, err)
		}
	}
}

func TestRedisRestartsEmpty(t *testing.T) {
	server := testkit.StartRedis(t)
	client := openRedis(t, server.NewDatabase(t))
	if err := client.Set(t.Context(), "key", 1, 0).Err(); err != nil {
		t.Fatal(err)
	}
	server.Stop(t)
	server.Start(t)
	if err := client.Get(t.Context(), "key").Err(); !errors.Is(err, redis.Nil) {
		t.Fatalf("GET after the restart: got %v, want no such key", err)
	}
}

func TestPausedServerHangsUntilResumed(t *testing.T) {
	server := testkit.StartMySQL(t)
	db := openMySQL(t, server.NewDatabase(t))
	execute(t, db, "DO 1")

	server.Pause(t)
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	if err := db.PingContext(ctx); !errors.Is(err, context.DeadlineExceeded) {
		t.Fatalf("ping while paused: got %v, want a timeout", err)
	}
	server.Resume(t)
	execute(t, db, "DO 1")
}

func openMySQL(t *testing.T, dsn string) *sql.DB {
	t.Helper()
	db, err := sql.Open("mysql", dsn)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	return db
}

func execute(t *testing.T, db *sql.DB, statement string) {
	t.Helper()
	if _, err := db.Exec(statement); err != nil {
		t.Fatalf("%s: %v", statement, err)
	}
}

func openRedis(t *testing.T, url string) *redis.Client {
	t.Helper()
	options, err := redis.ParseURL(url)
	if err != nil {
		t.Fatal(err)
	}
	client := redis.NewClient(options)
	t.Cleanup(func() { client.Close() })
	return client
}
