// Package migrations embeds the schema, in one folder for each SQL dialect.
//
// Both folders define the same tables; the MySQL files explain them. MySQL
// commits DDL by itself, so each of its files holds one statement that is safe
// to run again after a crash.
//
// Instances of the release before go on running while a migration is applied, so
// a migration may only add what they can ignore.
//
// Ids are compared byte for byte, and times are microseconds since the Unix
// epoch. Every table of a contest has contest_id first in its primary key, which
// is what lets Vitess shard by contest; vschema.json tells it so.
package migrations

import "embed"

// Files holds the folders mysql and sqlite.
//
//go:embed mysql sqlite
var Files embed.FS
