-- +goose Up
-- What each user's trimmed scores add up to. Like events, this is truth, and cannot be derived again.
CREATE TABLE IF NOT EXISTS bases (
  contest_id VARBINARY(64)  NOT NULL,
  user_id    VARBINARY(128) NOT NULL,
  board      VARBINARY(160) NOT NULL,
  task       VARBINARY(128) NOT NULL, -- empty for the tally
  data       MEDIUMBLOB     NOT NULL, -- JSON; see repository/bases.go
  PRIMARY KEY (contest_id, user_id, board, task)
) ENGINE = InnoDB;
