CREATE TABLE keys (
  name TEXT PRIMARY KEY,
  id BYTEA NOT NULL UNIQUE, -- random: a name may be used again once its key is destroyed
  algorithm TEXT NOT NULL,
  enabled BIGINT NOT NULL,
  exportable BIGINT NOT NULL,
  current_version BIGINT NOT NULL, -- the one that signs; a later one is only published
  latest_version BIGINT NOT NULL,
  rotation_period BIGINT NOT NULL, -- milliseconds; 0 for none
  next_rotation_time BIGINT,
  destroy_time BIGINT, -- set while a deletion can still be undone
  epoch BIGINT NOT NULL,
  create_time BIGINT NOT NULL,
  tag BYTEA NOT NULL
);
CREATE INDEX keys_by_rotation ON keys (next_rotation_time) WHERE next_rotation_time IS NOT NULL;
CREATE INDEX keys_by_destruction ON keys (destroy_time) WHERE destroy_time IS NOT NULL;

CREATE TABLE key_versions (
  key_id BYTEA NOT NULL REFERENCES keys (id) ON DELETE CASCADE,
  version BIGINT NOT NULL,
  enabled BIGINT NOT NULL,
  imported BIGINT NOT NULL,
  public_key BYTEA NOT NULL,
  create_time BIGINT NOT NULL,
  sealed BYTEA NOT NULL,
  tag BYTEA NOT NULL,
  PRIMARY KEY (key_id, version)
);
