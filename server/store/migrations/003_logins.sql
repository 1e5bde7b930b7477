-- A protocol run between its first and its last call.
CREATE TABLE flows (
  id BYTEA PRIMARY KEY,
  kind TEXT NOT NULL,
  expire_time BIGINT NOT NULL,
  sealed BYTEA NOT NULL
);
CREATE INDEX flows_by_expiry ON flows (expire_time);

CREATE TABLE users (
  id TEXT PRIMARY KEY, -- the `sub` of its tokens
  username TEXT NOT NULL UNIQUE,
  enabled BIGINT NOT NULL,
  create_time BIGINT NOT NULL,
  tag BYTEA NOT NULL
);

CREATE TABLE password_credentials (
  user_id TEXT PRIMARY KEY REFERENCES users (id) ON DELETE CASCADE,
  version BIGINT NOT NULL, -- counts the user's passwords
  credential_id BYTEA NOT NULL,
  opaque_key_version BIGINT NOT NULL,
  ksf_memory_kib BIGINT NOT NULL,
  ksf_passes BIGINT NOT NULL,
  ksf_lanes BIGINT NOT NULL,
  create_time BIGINT NOT NULL,
  sealed BYTEA NOT NULL -- the OPAQUE record
);

-- How many credentials have each set of Argon2id costs, so that unknown names can look alike.
CREATE TABLE ksf_profiles (
  memory_kib BIGINT NOT NULL,
  passes BIGINT NOT NULL,
  lanes BIGINT NOT NULL,
  credentials BIGINT NOT NULL,
  PRIMARY KEY (memory_kib, passes, lanes)
);

CREATE TABLE tickets (
  secret_hash BYTEA PRIMARY KEY,
  purpose TEXT NOT NULL,
  subject TEXT NOT NULL, -- for a sign-up, the username
  expire_time BIGINT NOT NULL,
  tag BYTEA NOT NULL
);
CREATE INDEX tickets_by_expiry ON tickets (expire_time);

CREATE TABLE guess_buckets (
  id BYTEA PRIMARY KEY, -- a keyed hash: people type passwords where the name belongs
  full_time BIGINT NOT NULL, -- when every guess will have been given back
  failures BIGINT NOT NULL, -- in a row
  expire_time BIGINT
);
CREATE INDEX guess_buckets_by_expiry ON guess_buckets (expire_time);

CREATE TABLE known_clients (
  secret_hash BYTEA PRIMARY KEY,
  user_id TEXT NOT NULL REFERENCES users (id) ON DELETE CASCADE,
  credential_version BIGINT NOT NULL,
  expire_time BIGINT NOT NULL,
  tag BYTEA NOT NULL
);
CREATE INDEX known_clients_by_user ON known_clients (user_id, expire_time);
CREATE INDEX known_clients_by_expiry ON known_clients (expire_time);
