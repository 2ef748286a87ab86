-- +goose Up
-- Profiles, which all contests share. A user needs none to have a score.
CREATE TABLE IF NOT EXISTS users (
  user_id    VARBINARY(128)  NOT NULL,
  nickname   VARBINARY(800)  NOT NULL, -- 200 characters of UTF-8
  avatar_url VARBINARY(2048) NOT NULL,
  PRIMARY KEY (user_id)
) ENGINE = InnoDB;
