-- +goose Up
-- Tells instances which of the profiles that they hold may have changed. It has at most
-- 4,096 rows, and names no user; see repository/profile_changes.go.
CREATE TABLE IF NOT EXISTS profile_changes (
  bucket BIGINT NOT NULL, -- a hash of the ids of some users
  begun  BIGINT NOT NULL, -- grows before one of their profiles changes
  ended  BIGINT NOT NULL, -- grows by as much afterwards
  PRIMARY KEY (bucket)
) ENGINE = InnoDB;
