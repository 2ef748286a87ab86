-- +goose Up
-- Migrations 042 to 044 of ../mysql, whose comments explain them.
CREATE TABLE seats (
  contest_id TEXT NOT NULL,
  user_id TEXT NOT NULL,
  period TEXT NOT NULL,
  league TEXT NOT NULL,
  PRIMARY KEY (contest_id, user_id, period)
) STRICT, WITHOUT ROWID;
CREATE INDEX seats_by_league ON seats (contest_id, period, league);

CREATE TABLE bases (
  contest_id TEXT NOT NULL,
  user_id TEXT NOT NULL,
  board TEXT NOT NULL,
  task TEXT NOT NULL,
  data BLOB NOT NULL,
  PRIMARY KEY (contest_id, user_id, board, task)
) STRICT, WITHOUT ROWID;

CREATE TABLE event_dates (
  contest_id TEXT NOT NULL,
  at INTEGER NOT NULL,
  seq INTEGER NOT NULL,
  PRIMARY KEY (contest_id, at, seq)
) STRICT, WITHOUT ROWID;
