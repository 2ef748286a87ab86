-- +goose Up
-- One row for each board that has entries. It is also the root of the board's
-- counted ranges.
CREATE TABLE IF NOT EXISTS boards (
  contest_id VARBINARY(64)  NOT NULL,
  board      VARBINARY(160) NOT NULL, -- view|period|division
  total      BIGINT         NOT NULL,
  height     TINYINT        NOT NULL, -- levels of ranges below the root
  stamp      BIGINT         NOT NULL,
  parts      BLOB           NOT NULL,
  PRIMARY KEY (contest_id, board)
) ENGINE = InnoDB;
