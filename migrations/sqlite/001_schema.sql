-- +goose Up
-- The tables of ../mysql, whose comments explain them.
CREATE TABLE contests (
  contest_id TEXT NOT NULL,
  settings TEXT NOT NULL,
  upkeep TEXT NOT NULL,
  seq INTEGER NOT NULL,
  clock INTEGER NOT NULL,
  version INTEGER NOT NULL,
  nonce INTEGER NOT NULL,
  tip INTEGER NOT NULL,
  amended INTEGER NOT NULL,
  deleted INTEGER NOT NULL,
  PRIMARY KEY (contest_id)
) STRICT, WITHOUT ROWID;

CREATE TABLE events (
  contest_id TEXT NOT NULL,
  seq INTEGER NOT NULL,
  kind TEXT NOT NULL,
  user_id TEXT NOT NULL,
  at INTEGER NOT NULL,
  at_given INTEGER NOT NULL,
  event_id TEXT NOT NULL,
  event_key BLOB,
  task TEXT NOT NULL,
  score INTEGER NOT NULL,
  penalty INTEGER NOT NULL,
  replaces TEXT NOT NULL,
  target_seq INTEGER NOT NULL,
  divisions TEXT NOT NULL,
  nonce INTEGER NOT NULL,
  PRIMARY KEY (contest_id, seq)
) STRICT, WITHOUT ROWID;
CREATE UNIQUE INDEX events_by_key ON events (contest_id, event_key);
CREATE INDEX events_by_user ON events (contest_id, user_id, target_seq);

CREATE TABLE boards (
  contest_id TEXT NOT NULL,
  board TEXT NOT NULL,
  total INTEGER NOT NULL,
  height INTEGER NOT NULL,
  stamp INTEGER NOT NULL,
  parts BLOB NOT NULL,
  PRIMARY KEY (contest_id, board)
) STRICT, WITHOUT ROWID;

CREATE TABLE scores (
  contest_id TEXT NOT NULL,
  user_id TEXT NOT NULL,
  score INTEGER NOT NULL,
  tiebreak BLOB NOT NULL,
  last_at INTEGER NOT NULL,
  plain_score INTEGER NOT NULL,
  plain_penalty INTEGER NOT NULL,
  plain_attempts INTEGER NOT NULL,
  PRIMARY KEY (contest_id, user_id)
) STRICT, WITHOUT ROWID;
CREATE INDEX scores_by_rank ON scores (contest_id, score DESC, tiebreak DESC);

CREATE TABLE board_scores (
  contest_id TEXT NOT NULL,
  user_id TEXT NOT NULL,
  board TEXT NOT NULL,
  score INTEGER NOT NULL,
  tiebreak BLOB NOT NULL,
  last_at INTEGER NOT NULL,
  plain_score INTEGER NOT NULL,
  plain_penalty INTEGER NOT NULL,
  plain_attempts INTEGER NOT NULL,
  PRIMARY KEY (contest_id, user_id, board)
) STRICT, WITHOUT ROWID;
CREATE INDEX board_scores_by_rank ON board_scores (contest_id, board, score DESC, tiebreak DESC);

CREATE TABLE cells (
  contest_id TEXT NOT NULL,
  user_id TEXT NOT NULL,
  board TEXT NOT NULL,
  task TEXT NOT NULL,
  score INTEGER NOT NULL,
  penalty INTEGER NOT NULL,
  attempts INTEGER NOT NULL,
  PRIMARY KEY (contest_id, user_id, board, task)
) STRICT, WITHOUT ROWID;

CREATE TABLE entrants (
  contest_id TEXT NOT NULL,
  user_id TEXT NOT NULL,
  hidden INTEGER NOT NULL,
  divisions TEXT NOT NULL,
  PRIMARY KEY (contest_id, user_id)
) STRICT, WITHOUT ROWID;
CREATE INDEX entrants_hidden ON entrants (contest_id, hidden, user_id);

CREATE TABLE ranges (
  contest_id TEXT NOT NULL,
  board TEXT NOT NULL,
  level INTEGER NOT NULL,
  score INTEGER NOT NULL,
  tiebreak BLOB NOT NULL,
  entries INTEGER NOT NULL,
  stamp INTEGER NOT NULL,
  parts BLOB NOT NULL,
  PRIMARY KEY (contest_id, board, level, score DESC, tiebreak DESC)
) STRICT, WITHOUT ROWID;

CREATE TABLE jobs (
  contest_id TEXT NOT NULL,
  kind TEXT NOT NULL,
  due_at INTEGER NOT NULL,
  progress TEXT NOT NULL,
  PRIMARY KEY (contest_id, kind)
) STRICT, WITHOUT ROWID;

CREATE TABLE users (
  user_id TEXT NOT NULL,
  nickname TEXT NOT NULL,
  avatar_url TEXT NOT NULL,
  PRIMARY KEY (user_id)
) STRICT, WITHOUT ROWID;
