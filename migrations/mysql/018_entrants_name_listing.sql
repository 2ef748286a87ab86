-- +goose Up
ALTER TABLE entrants
  ADD COLUMN name       VARBINARY(800) NOT NULL DEFAULT '',
  ADD COLUMN listed_at  BIGINT         NOT NULL DEFAULT 0, -- of the event that listed the user
  ADD COLUMN listed_seq BIGINT         NOT NULL DEFAULT 0,
  ALGORITHM = INSTANT;
