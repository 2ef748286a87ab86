-- +goose Up
-- One user's result on one named task of one board.
CREATE TABLE IF NOT EXISTS cells (
  contest_id VARBINARY(64)  NOT NULL,
  user_id    VARBINARY(128) NOT NULL,
  board      VARBINARY(160) NOT NULL,
  task       VARBINARY(128) NOT NULL,
  score      BIGINT         NOT NULL, -- scaled, and negated where lower wins
  penalty    BIGINT         NOT NULL,
  attempts   BIGINT         NOT NULL,
  PRIMARY KEY (contest_id, user_id, board, task)
) ENGINE = InnoDB;
