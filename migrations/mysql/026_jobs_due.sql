-- +goose Up
-- Finds the due jobs of each kind without reading those that are still to come.
-- Built beside reads and writes, from one row for each pending job.
ALTER TABLE jobs ADD KEY jobs_due (kind, due_at, contest_id);
