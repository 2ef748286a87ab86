-- +goose Up
-- The events that have yet to be trimmed, in the order in which they will be. The job that
-- trims fills it. An index on events.at would tax every contest, and every write.
CREATE TABLE IF NOT EXISTS event_dates (
  contest_id VARBINARY(64) NOT NULL,
  at         BIGINT        NOT NULL,
  seq        BIGINT        NOT NULL,
  PRIMARY KEY (contest_id, at, seq)
) ENGINE = InnoDB;
