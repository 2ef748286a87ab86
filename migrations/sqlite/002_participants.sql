-- +goose Up
-- Migrations 011 to 014 of ../mysql, whose comments explain them.
CREATE TABLE participants (
  contest_id TEXT NOT NULL,
  user_key BLOB NOT NULL,
  PRIMARY KEY (contest_id, user_key)
) STRICT, WITHOUT ROWID;
CREATE INDEX participants_by_user ON participants (user_key);

ALTER TABLE contests ADD COLUMN participants_seq INTEGER NOT NULL DEFAULT 0;
ALTER TABLE contests ADD COLUMN listed INTEGER AS (NOT deleted AND instr(settings, '"private":true') = 0) VIRTUAL;
ALTER TABLE contests ADD COLUMN participants_missing INTEGER AS (participants_seq < seq) VIRTUAL;
CREATE INDEX contests_listed ON contests (listed, contest_id);
CREATE INDEX contests_participants_missing ON contests (participants_missing, contest_id);
