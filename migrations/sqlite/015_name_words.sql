-- +goose Up
-- Migration 047 of ../mysql, whose comment explains it.
CREATE TABLE name_words (
  user_id TEXT NOT NULL,
  word BLOB NOT NULL,
  PRIMARY KEY (user_id, word)
) STRICT, WITHOUT ROWID;
CREATE INDEX name_words_by_word ON name_words (word);
