-- +goose Up
-- The kind disqualify needs more than 8 bytes. Up to 255, a column grows without a change to any row.
ALTER TABLE events MODIFY kind VARBINARY(16) NOT NULL, ALGORITHM = INPLACE, LOCK = NONE;
