-- +goose Up
-- Migrations 045 and 046 of ../mysql, whose comments explain them.
CREATE TABLE issued_keys (
  contest_id TEXT NOT NULL,
  digest BLOB NOT NULL,
  role TEXT NOT NULL,
  label TEXT NOT NULL,
  issued_at INTEGER NOT NULL,
  expires_at INTEGER,
  PRIMARY KEY (contest_id, digest)
) STRICT, WITHOUT ROWID;

ALTER TABLE events ADD COLUMN key_label TEXT NOT NULL DEFAULT '';
