-- +goose Up
-- Migration 041 of ../mysql, whose comments explain it.
CREATE TABLE profile_changes (
  bucket INTEGER NOT NULL PRIMARY KEY,
  begun INTEGER NOT NULL,
  ended INTEGER NOT NULL
) STRICT;
