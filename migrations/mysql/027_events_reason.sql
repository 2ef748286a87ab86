-- +goose Up
-- This changes only the table's definition, and so is instant on a log of any length.
ALTER TABLE events
  ADD COLUMN reason     VARBINARY(800) NOT NULL DEFAULT '',    -- of a void, a hide, a removal or a disqualification
  ADD COLUMN is_move    BOOLEAN        NOT NULL DEFAULT FALSE, -- of a division: it leaves alone the periods that had ended
  ADD COLUMN copied_seq BIGINT         NULL,                   -- in a copy: keeps the original's order within a tie
  ALGORITHM = INSTANT;
