-- +goose Up
-- One row, whose random token keeps this database's keys in Redis apart from another's.
-- The first process that finds no row adds it.
CREATE TABLE IF NOT EXISTS database_identity (
  id    BIGINT        NOT NULL, -- always 1
  token VARBINARY(64) NOT NULL,
  PRIMARY KEY (id)
) ENGINE = InnoDB;
