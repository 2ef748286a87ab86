-- +goose Up
-- The users of the events up to this seq are in participants.
ALTER TABLE contests ADD COLUMN participants_seq BIGINT NOT NULL DEFAULT 0;
