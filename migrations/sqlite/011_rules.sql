-- +goose Up
-- Migrations 033 to 037 of ../mysql, whose comments explain them. A BLOB has no width to grow.
ALTER TABLE events ADD COLUMN tiebreaks BLOB;
ALTER TABLE cells ADD COLUMN tiebreaks BLOB;
ALTER TABLE scores ADD COLUMN plain_tiebreaks BLOB;
ALTER TABLE board_scores ADD COLUMN plain_tiebreaks BLOB;
ALTER TABLE entrants ADD COLUMN unranked INTEGER NOT NULL DEFAULT 0;
