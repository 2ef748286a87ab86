-- +goose Up
-- The index by which a search finds profiles. It is a table of its own so that it can be
-- filled in steps, which an index on users could not.
CREATE TABLE IF NOT EXISTS nicknames (
  user_id    VARBINARY(128) NOT NULL,
  search_key VARBINARY(64)  NOT NULL, -- the start of the nickname, without case or accents
  PRIMARY KEY (user_id),
  KEY nicknames_by_key (search_key)
) ENGINE = InnoDB;
