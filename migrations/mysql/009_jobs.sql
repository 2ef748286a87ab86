-- +goose Up
-- Background work that is owed. A job's progress is committed with each chunk
-- of it, so any instance can go on after a crash.
CREATE TABLE IF NOT EXISTS jobs (
  contest_id VARBINARY(64) NOT NULL,
  kind       VARBINARY(16) NOT NULL,
  due_at     BIGINT        NOT NULL,
  progress   BLOB          NOT NULL,
  PRIMARY KEY (contest_id, kind)
) ENGINE = InnoDB;
