-- +goose Up
-- Every other board: scores with one more key column. A user's rows lie
-- together, because a replay reads them all.
CREATE TABLE IF NOT EXISTS board_scores (
  contest_id     VARBINARY(64)  NOT NULL,
  user_id        VARBINARY(128) NOT NULL,
  board          VARBINARY(160) NOT NULL,
  score          BIGINT         NOT NULL,
  tiebreak       VARBINARY(24)  NOT NULL,
  last_at        BIGINT         NOT NULL,
  plain_score    BIGINT         NOT NULL,
  plain_penalty  BIGINT         NOT NULL,
  plain_attempts BIGINT         NOT NULL,
  PRIMARY KEY (contest_id, user_id, board),
  KEY board_scores_by_rank (contest_id, board, score DESC, tiebreak DESC)
) ENGINE = InnoDB;
