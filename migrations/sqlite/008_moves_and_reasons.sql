-- +goose Up
-- Migrations 027 to 030 of ../mysql, whose comments explain them.
ALTER TABLE events ADD COLUMN reason TEXT NOT NULL DEFAULT '';
ALTER TABLE events ADD COLUMN is_move INTEGER NOT NULL DEFAULT 0;
ALTER TABLE events ADD COLUMN copied_seq INTEGER;
ALTER TABLE entrants ADD COLUMN moved_at INTEGER NOT NULL DEFAULT 0;
ALTER TABLE entrants ADD COLUMN disqualified TEXT NOT NULL DEFAULT '';

CREATE TABLE copied_metadata (
  contest_id TEXT NOT NULL,
  copied_seq INTEGER NOT NULL,
  seq INTEGER NOT NULL,
  PRIMARY KEY (contest_id, copied_seq)
) STRICT, WITHOUT ROWID;
