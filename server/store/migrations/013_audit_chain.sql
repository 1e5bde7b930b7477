-- The audit table's tamper evidence: see audit_chain.h. The program gives the entries from before
-- their proofs, in the transaction of this migration.
ALTER TABLE audit ADD COLUMN proof BYTEA NOT NULL DEFAULT '';

-- Names the construction once the chain has begun. The row's tag covers it, so it begins only once.
ALTER TABLE deployment ADD COLUMN audit_chain TEXT NOT NULL DEFAULT '';

-- The chain's `start`, which retention moves, and its `head`.
CREATE TABLE audit_ends (
  name TEXT PRIMARY KEY,
  sequence BIGINT NOT NULL,
  link BYTEA NOT NULL,
  mac BYTEA NOT NULL
);
