-- +goose Up
-- Sums of the cells of listed tasks. A contest that lists none has no rows here.
CREATE TABLE IF NOT EXISTS task_totals (
  contest_id   VARBINARY(64)  NOT NULL,
  board        VARBINARY(160) NOT NULL,
  task         VARBINARY(128) NOT NULL,
  solved       BIGINT         NOT NULL,
  attempts     BIGINT         NOT NULL,
  revalued_seq BIGINT         NOT NULL, -- the log's end when the task's value last changed
  PRIMARY KEY (contest_id, board, task)
) ENGINE = InnoDB;
