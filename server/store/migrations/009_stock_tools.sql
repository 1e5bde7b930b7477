-- If 1, each version's `sealed` ends in 32 more bytes: a key for HMAC, as Vault keeps beside each.
ALTER TABLE keys ADD COLUMN has_mac_keys BIGINT NOT NULL DEFAULT 0;
ALTER TABLE keys ADD COLUMN serves_jwks BIGINT NOT NULL DEFAULT 0;
ALTER TABLE keys ADD COLUMN deletion_allowed BIGINT NOT NULL DEFAULT 0; -- through Vault's API

ALTER TABLE key_versions ADD COLUMN certificate_chain TEXT NOT NULL DEFAULT ''; -- PEM
-- If 1, only Vault's min_decryption_version has disabled it, and so may enable it again.
ALTER TABLE key_versions ADD COLUMN retired BIGINT NOT NULL DEFAULT 0;

-- How many encryptions the servers have reserved. A version without a row has had none.
CREATE TABLE key_usage (
  key_id BYTEA NOT NULL REFERENCES keys (id) ON DELETE CASCADE,
  version BIGINT NOT NULL,
  encryptions BIGINT NOT NULL,
  PRIMARY KEY (key_id, version)
);
