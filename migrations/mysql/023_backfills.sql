-- +goose Up
-- How far the filling of a new table has come. It has not begun if there is no row.
CREATE TABLE IF NOT EXISTS backfills (
  name     VARBINARY(64)  NOT NULL,
  progress VARBINARY(128) NOT NULL, -- the last id that is done, or empty once all are
  PRIMARY KEY (name)
) ENGINE = InnoDB;
