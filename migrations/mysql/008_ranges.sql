-- +goose Up
-- Counted ranges. A range runs from its (score, tiebreak) to that of the next
-- range on its level; see docs/design.md.
CREATE TABLE IF NOT EXISTS ranges (
  contest_id VARBINARY(64)  NOT NULL,
  board      VARBINARY(160) NOT NULL,
  level      TINYINT        NOT NULL,
  score      BIGINT         NOT NULL,
  tiebreak   VARBINARY(24)  NOT NULL,
  entries    BIGINT         NOT NULL, -- zero on level 0, whose counts are in the parts above
  stamp      BIGINT         NOT NULL, -- random; changes with any range inside this one
  parts      BLOB           NOT NULL, -- on level 1: the count of each range inside, as varints
  PRIMARY KEY (contest_id, board, level, score DESC, tiebreak DESC)
) ENGINE = InnoDB;
