-- +goose Up
-- Only users who are hidden or in a division have a row.
CREATE TABLE IF NOT EXISTS entrants (
  contest_id VARBINARY(64)   NOT NULL,
  user_id    VARBINARY(128)  NOT NULL,
  hidden     BOOLEAN         NOT NULL,
  divisions  VARBINARY(1024) NOT NULL, -- one to a line
  PRIMARY KEY (contest_id, user_id),
  KEY entrants_hidden (contest_id, hidden, user_id)
) ENGINE = InnoDB;
