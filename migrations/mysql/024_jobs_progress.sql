-- +goose Up
-- A series keeps a cursor for each partition of each source, which can pass 64 KB.
-- The table has one row for each pending job, so it is quickly rebuilt.
ALTER TABLE jobs MODIFY progress MEDIUMBLOB NOT NULL;
