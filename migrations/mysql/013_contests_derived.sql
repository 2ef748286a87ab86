-- +goose Up
-- The database derives these, so they need no backfill and stay right when an
-- older instance writes. In a JSON string a quote is escaped, so no title matches.
ALTER TABLE contests
  ADD COLUMN listed               BOOLEAN AS (NOT deleted AND INSTR(settings, '"private":true') = 0) VIRTUAL,
  ADD COLUMN participants_missing BOOLEAN AS (participants_seq < seq) VIRTUAL;
