-- +goose Up
-- The setting tasks, as JSON. It may be too long for the column settings.
ALTER TABLE contests ADD COLUMN tasks MEDIUMBLOB NULL;
