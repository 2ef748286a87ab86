-- +goose Up
-- Every commit holds the lock on its contest's row, and gives it a new version.
CREATE TABLE IF NOT EXISTS contests (
  contest_id VARBINARY(64) NOT NULL,
  settings   BLOB          NOT NULL, -- JSON, as in the API
  upkeep     BLOB          NOT NULL, -- JSON: which boards are being built or were dropped
  seq        BIGINT        NOT NULL, -- of the last event
  clock      BIGINT        NOT NULL, -- the last default `at`
  version    BIGINT        NOT NULL,
  nonce      BIGINT        NOT NULL, -- random, so that no version repeats after a restore
  tip        BIGINT        NOT NULL, -- the nonce of the last commit that appended events
  amended    BIGINT        NOT NULL, -- that of the last which erased events, or changed entries without any
  deleted    BOOLEAN       NOT NULL, -- gone for clients, with rows left to purge
  PRIMARY KEY (contest_id)
) ENGINE = InnoDB;
