-- +goose Up
-- Migrations 022 and 023 of ../mysql, whose comments explain them.
CREATE TABLE nicknames (
  user_id TEXT NOT NULL PRIMARY KEY,
  search_key BLOB NOT NULL
) STRICT, WITHOUT ROWID;
CREATE INDEX nicknames_by_key ON nicknames (search_key);

CREATE TABLE backfills (
  name TEXT NOT NULL PRIMARY KEY,
  progress TEXT NOT NULL
) STRICT, WITHOUT ROWID;
