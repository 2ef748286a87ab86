-- +goose Up
ALTER TABLE entrants
  ADD COLUMN moved_at     BIGINT          NOT NULL DEFAULT 0,  -- of the last change of divisions, unless that was the first
  ADD COLUMN disqualified VARBINARY(5500) NOT NULL DEFAULT '', -- periods, one to a line, with "all" for the whole contest
  ALGORITHM = INSTANT;
