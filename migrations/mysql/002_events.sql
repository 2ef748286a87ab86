-- +goose Up
-- The truth, from which every table but contests, jobs and users can be derived.
-- Only the erasure of a user changes a row.
CREATE TABLE IF NOT EXISTS events (
  contest_id VARBINARY(64)   NOT NULL,
  seq        BIGINT          NOT NULL,
  kind       VARBINARY(8)    NOT NULL,
  user_id    VARBINARY(128)  NOT NULL,
  at         BIGINT          NOT NULL,
  at_given   BOOLEAN         NOT NULL,
  event_id   VARBINARY(128)  NOT NULL,
  event_key  VARBINARY(16)   NULL,     -- a hash of event_id, which outlives an erasure
  task       VARBINARY(128)  NOT NULL,
  score      BIGINT          NOT NULL, -- scaled by the contest's decimals
  penalty    BIGINT          NOT NULL,
  replaces   VARBINARY(128)  NOT NULL,
  target_seq BIGINT          NOT NULL, -- of the score that a void or unvoid is about
  divisions  VARBINARY(1024) NOT NULL, -- one to a line
  nonce      BIGINT          NOT NULL, -- of its commit; tells it from an event that a restore undid
  PRIMARY KEY (contest_id, seq),
  UNIQUE KEY events_by_key (contest_id, event_key),
  KEY events_by_user (contest_id, user_id, target_seq)
) ENGINE = InnoDB;
