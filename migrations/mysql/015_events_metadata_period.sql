-- +goose Up
-- This changes only the table's definition, and so is instant on a log of any length.
ALTER TABLE events
  ADD COLUMN metadata VARBINARY(1024) NOT NULL DEFAULT '', -- of a score: a JSON object
  ADD COLUMN period   VARBINARY(16)   NOT NULL DEFAULT '', -- of a seal or unseal; empty for the whole contest
  ALGORITHM = INSTANT;
