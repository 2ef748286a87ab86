-- +goose Up
ALTER TABLE board_scores ADD COLUMN plain_tiebreaks VARBINARY(1024) NULL, ALGORITHM = INSTANT;
