-- +goose Up
-- The live overall board of each contest.
CREATE TABLE IF NOT EXISTS scores (
  contest_id     VARBINARY(64)  NOT NULL,
  user_id        VARBINARY(128) NOT NULL,
  score          BIGINT         NOT NULL, -- scaled, and negated where lower wins
  tiebreak       VARBINARY(24)  NOT NULL, -- penalty, achieved_at and seq; the better entry sorts higher
  last_at        BIGINT         NOT NULL, -- of the last event folded in
  plain_score    BIGINT         NOT NULL, -- the cell of the events that name no task
  plain_penalty  BIGINT         NOT NULL,
  plain_attempts BIGINT         NOT NULL,
  PRIMARY KEY (contest_id, user_id),
  KEY scores_by_rank (contest_id, score DESC, tiebreak DESC)
) ENGINE = InnoDB;
