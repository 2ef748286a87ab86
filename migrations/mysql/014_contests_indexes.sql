-- +goose Up
-- Built beside reads and writes, from one row for each contest.
ALTER TABLE contests
  ADD KEY contests_listed (listed, contest_id),
  ADD KEY contests_participants_missing (participants_missing, contest_id);
