-- +goose Up
-- The solved cells of listed tasks, in order. An index on cells would tax every contest.
CREATE TABLE IF NOT EXISTS solves (
  contest_id VARBINARY(64)  NOT NULL,
  board      VARBINARY(160) NOT NULL,
  task       VARBINARY(128) NOT NULL,
  at         BIGINT         NOT NULL,
  seq        BIGINT         NOT NULL,
  user_id    VARBINARY(128) NOT NULL,
  PRIMARY KEY (contest_id, board, task, at, seq)
) ENGINE = InnoDB;
