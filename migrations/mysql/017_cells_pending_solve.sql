-- +goose Up
ALTER TABLE cells
  ADD COLUMN pending    BIGINT  NOT NULL DEFAULT 0,
  ADD COLUMN listed     BOOLEAN NOT NULL DEFAULT FALSE, -- the contest lists the task, so the cell is in task_totals
  ADD COLUMN solved_at  BIGINT  NOT NULL DEFAULT 0,     -- of the score that solved a listed task
  ADD COLUMN solved_seq BIGINT  NOT NULL DEFAULT 0,
  ALGORITHM = INSTANT;
