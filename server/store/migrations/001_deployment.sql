-- What a deployment is. A `sealed` column is encrypted by the keyring, and a `tag` authenticates the
-- rest of its row. A row whose `epoch` is not the deployment's is from before a restore.

CREATE TABLE schema_migrations (
  version BIGINT PRIMARY KEY,
  apply_time BIGINT NOT NULL
);

CREATE TABLE keyring (
  version BIGINT PRIMARY KEY,
  wrapped BYTEA NOT NULL, -- sealed by the master key
  create_time BIGINT NOT NULL
);

CREATE TABLE deployment (
  id BIGINT PRIMARY KEY CHECK (id = 1),
  realm TEXT NOT NULL,
  epoch BIGINT NOT NULL,
  tag BYTEA NOT NULL
);

-- The service's own keys. They are apart from `keys`, so that no key method can reach them.
CREATE TABLE service_keys (
  purpose TEXT NOT NULL,
  version BIGINT NOT NULL,
  create_time BIGINT NOT NULL,
  sealed BYTEA NOT NULL,
  PRIMARY KEY (purpose, version)
);

CREATE TABLE api_tokens (
  id TEXT PRIMARY KEY,
  secret_hash BYTEA NOT NULL UNIQUE,
  description TEXT NOT NULL,
  actions BYTEA NOT NULL,
  key_prefixes BYTEA NOT NULL,
  epoch BIGINT NOT NULL,
  create_time BIGINT NOT NULL,
  expire_time BIGINT,
  revoke_time BIGINT,
  tag BYTEA NOT NULL
);

-- Every change, in the order of commits. A server follows it to keep its caches current.
CREATE TABLE audit (
  sequence BIGINT PRIMARY KEY,
  create_time BIGINT NOT NULL,
  actor TEXT NOT NULL,
  action TEXT NOT NULL,
  subject TEXT NOT NULL,
  detail TEXT NOT NULL
);

-- Changes that were made under a request ID, so that a retry is answered and not repeated.
CREATE TABLE requests (
  actor TEXT NOT NULL,
  id TEXT NOT NULL,
  expire_time BIGINT NOT NULL,
  sealed BYTEA NOT NULL,
  PRIMARY KEY (actor, id)
);
CREATE INDEX requests_by_expiry ON requests (expire_time);
