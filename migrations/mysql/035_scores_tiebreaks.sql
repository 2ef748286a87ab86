-- +goose Up
-- The values of the cell of the events that name no task.
ALTER TABLE scores ADD COLUMN plain_tiebreaks VARBINARY(1024) NULL, ALGORITHM = INSTANT;
