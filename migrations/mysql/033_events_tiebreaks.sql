-- +goose Up
-- The values of tie-breaks, as ranking.Values packs them. NULL is none, and takes one bit of a row.
-- This and the next seven migrations change only the definitions of tables, and rewrite no row.
ALTER TABLE events ADD COLUMN tiebreaks VARBINARY(1024) NULL, ALGORITHM = INSTANT;
