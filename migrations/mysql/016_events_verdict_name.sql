-- +goose Up
-- Like those up to 019, this changes only the table's definition.
ALTER TABLE events
  ADD COLUMN verdict TINYINT        NOT NULL DEFAULT 0,  -- of a score: 0 judged, 1 pending, 2 ignored
  ADD COLUMN name    VARBINARY(800) NOT NULL DEFAULT '', -- of an event that names an entrant
  ALGORITHM = INSTANT;
