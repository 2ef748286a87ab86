-- +goose Up
-- The label of the issued key that made an event. This rewrites no row.
ALTER TABLE events ADD COLUMN key_label VARBINARY(800) NOT NULL DEFAULT '', ALGORITHM = INSTANT;
