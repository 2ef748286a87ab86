-- +goose Up
-- A contest's rules may make a key longer than 24 bytes, and add a tier to its score; see ranking/key.go.
-- Up to 255, a column grows without a change to any row or index.
ALTER TABLE scores MODIFY tiebreak VARBINARY(255) NOT NULL, ALGORITHM = INPLACE, LOCK = NONE;
