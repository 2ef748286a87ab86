-- +goose Up
-- In a copy of a contest, finds the score that an entry's key names, if that has metadata.
-- An index on events.copied_seq would tax every contest.
CREATE TABLE IF NOT EXISTS copied_metadata (
  contest_id VARBINARY(64) NOT NULL,
  copied_seq BIGINT        NOT NULL,
  seq        BIGINT        NOT NULL,
  PRIMARY KEY (contest_id, copied_seq)
) ENGINE = InnoDB;
