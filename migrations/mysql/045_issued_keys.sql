-- +goose Up
-- The keys that organisers have handed out. Only a key's SHA-256 is stored.
CREATE TABLE IF NOT EXISTS issued_keys (
  contest_id VARBINARY(64)  NOT NULL,
  digest     BINARY(32)     NOT NULL,
  role       VARBINARY(16)  NOT NULL,
  label      VARBINARY(800) NOT NULL,
  issued_at  BIGINT         NOT NULL,
  expires_at BIGINT         NULL,
  PRIMARY KEY (contest_id, digest)
) ENGINE = InnoDB;
