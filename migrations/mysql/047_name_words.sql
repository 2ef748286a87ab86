-- +goose Up
-- The words of each nickname, for search. A word with which nicknames.search_key begins needs no row.
CREATE TABLE IF NOT EXISTS name_words (
  user_id VARBINARY(128) NOT NULL,
  word    VARBINARY(64)  NOT NULL,
  PRIMARY KEY (user_id, word),
  KEY name_words_by_word (word)
) ENGINE = InnoDB;
