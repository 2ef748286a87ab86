// Package migrations holds the schema, in one folder for each SQL dialect, and the
// migrations that fill new tables from stored data, which are written in Go.
//
// Both folders define the same tables; the MySQL files explain them. MySQL
// commits DDL by itself, so each of its files holds one statement that is safe
// to run again after a crash. A migration in Go takes a version number among
// those of the files. It commits in bounded steps, and resumes where it was stopped.
// It has its own SQL, since it must still fit the schema of its version when
// package repository has moved on.
//
// Ids are compared byte for byte, and times are microseconds since the Unix
// epoch. Every table of a contest has contest_id first in its primary key, which
// is what lets Vitess shard by contest; vschema.json tells it so.
package migrations

import (
	"context"
	"database/sql"
	"embed"
	"io/fs"

	"github.com/pressly/goose/v3"
)

//go:embed mysql sqlite
var files embed.FS

// A Dialect is a kind of database, and the name of its folder.
type Dialect string

// The dialects.
const (
	MySQL  Dialect = "mysql"
	SQLite Dialect = "sqlite"
)

// goMigrations are those that have no file in the folders.
var goMigrations = []struct {
	version map[Dialect]int64
	up      func(context.Context, database) error
}{
	{map[Dialect]int64{MySQL: 31, SQLite: 9}, fillParticipants},
	{map[Dialect]int64{MySQL: 32, SQLite: 10}, fillNicknames},
	{map[Dialect]int64{MySQL: 48, SQLite: 16}, fillNameWords},
}

// NewProvider returns goose's provider of all the migrations of a dialect. It does not use the pool yet.
// The pool must allow two connections, since goose holds one while a migration in Go runs.
func NewProvider(
	d Dialect, gooseDialect goose.Dialect, pool *sql.DB, options ...goose.ProviderOption,
) (*goose.Provider, error) {
	folder, err := fs.Sub(files, string(d))
	if err != nil {
		return nil, err
	}
	for _, m := range goMigrations {
		up := func(ctx context.Context, pool *sql.DB) error { return m.up(ctx, database{pool, d}) }
		migration := goose.NewGoMigration(m.version[d], &goose.GoFunc{RunDB: up}, nil)
		options = append(options, goose.WithGoMigrations(migration))
	}
	return goose.NewProvider(gooseDialect, pool, folder, options...)
}
