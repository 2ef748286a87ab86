-- +goose Up
-- Migration 015 of ../mysql, whose comments explain it.
ALTER TABLE events ADD COLUMN metadata TEXT NOT NULL DEFAULT '';
ALTER TABLE events ADD COLUMN period TEXT NOT NULL DEFAULT '';
