-- +goose Up
-- Each user's league in each period. The index finds the newest league of a tier, and who is in it.
CREATE TABLE IF NOT EXISTS seats (
  contest_id VARBINARY(64)  NOT NULL,
  user_id    VARBINARY(128) NOT NULL,
  period     VARBINARY(16)  NOT NULL,
  league     VARBINARY(128) NOT NULL, -- its tier and its number; see ranking.League
  PRIMARY KEY (contest_id, user_id, period),
  KEY seats_by_league (contest_id, period, league)
) ENGINE = InnoDB;
