-- How much of its OPRF quota each API token has used.
CREATE TABLE oprf_usage (
  token_id TEXT PRIMARY KEY,
  evaluations BIGINT NOT NULL,
  expire_time BIGINT NOT NULL -- the end of the period
);
