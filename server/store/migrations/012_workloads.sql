-- A role's rights, maker, expiry and epoch are in its row of api_tokens, whose secret nobody has.
CREATE TABLE workload_roles (
  id TEXT PRIMARY KEY REFERENCES api_tokens (id),
  name TEXT NOT NULL,
  -- Only frees the name: what ends a role is the revoking of that row. It stays, so that the audit
  -- log can name its tokens when they are refused.
  deleted BIGINT NOT NULL,
  sealed BYTEA NOT NULL -- the key of its tokens, and which JWTs it takes
);
CREATE UNIQUE INDEX workload_roles_by_name ON workload_roles (name) WHERE deleted = 0;
