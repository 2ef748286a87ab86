-- +goose Up
-- The users of each small contest, by which an erasure finds a user's contests.
CREATE TABLE IF NOT EXISTS participants (
  contest_id VARBINARY(64) NOT NULL,
  user_key   VARBINARY(16) NOT NULL, -- a hash of user_id
  PRIMARY KEY (contest_id, user_key),
  KEY participants_by_user (user_key)
) ENGINE = InnoDB;
