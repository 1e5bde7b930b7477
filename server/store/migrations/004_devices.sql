CREATE TABLE devices (
  id TEXT PRIMARY KEY,
  subject TEXT NOT NULL, -- the `sub` of its tokens
  suite TEXT NOT NULL,
  public_key BYTEA NOT NULL,
  next_public_key BYTEA NOT NULL, -- empty unless a rotation is half done
  report_key BYTEA NOT NULL, -- empty until the device registers one
  report_counters BYTEA NOT NULL, -- the ranges that have been accepted
  rotate_key BIGINT NOT NULL,
  server_key_version BIGINT NOT NULL,
  logins BIGINT NOT NULL,
  epoch BIGINT NOT NULL,
  create_time BIGINT NOT NULL,
  expire_time BIGINT, -- set between its pairing and its first login
  revoke_time BIGINT,
  last_login_time BIGINT,
  last_failure_time BIGINT,
  last_failure_reason TEXT NOT NULL,
  tag BYTEA NOT NULL
);
CREATE INDEX devices_by_expiry ON devices (expire_time);

-- Gives each public key one owner, whatever it is for. The owner's row is the authority.
CREATE TABLE device_public_keys (
  public_key BYTEA PRIMARY KEY,
  device_id TEXT NOT NULL REFERENCES devices (id) ON DELETE CASCADE
);
CREATE INDEX device_public_keys_by_device ON device_public_keys (device_id);

CREATE TABLE pairing_slots (
  slot TEXT PRIMARY KEY,
  device_id TEXT NOT NULL,
  subject TEXT NOT NULL,
  suite TEXT NOT NULL,
  guesses BIGINT NOT NULL,
  finish_hash BYTEA NOT NULL, -- of the request that used the slot; empty before
  epoch BIGINT NOT NULL,
  expire_time BIGINT NOT NULL,
  sealed BYTEA NOT NULL -- the code; once it is used, the reply
);
CREATE INDEX pairing_slots_by_finish ON pairing_slots (finish_hash);
CREATE INDEX pairing_slots_by_expiry ON pairing_slots (expire_time);
