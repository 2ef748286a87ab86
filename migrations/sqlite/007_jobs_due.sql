-- +goose Up
-- Migration 026 of ../mysql, whose comments explain it.
CREATE INDEX jobs_due ON jobs (kind, due_at, contest_id);
