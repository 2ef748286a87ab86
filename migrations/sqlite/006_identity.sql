-- +goose Up
-- Migration 025 of ../mysql, whose comment explains it.
CREATE TABLE database_identity (
  id INTEGER NOT NULL PRIMARY KEY,
  token TEXT NOT NULL
) STRICT;
