// The master key seals each version, and all are unsealed to open the deployment.
table({.name = "keyring",
       .protection = kUnprotected,
       .expiry = {kNever, {}},
       .after_restore = AfterRestore(kKept)});

table({.name = "deployment",
       .protection = Tagged("realm epoch | user_epoch | audit_chain"),
       .expiry = {kNever, {}},
       .after_restore = AfterRestore(kKept)});

// A key that signs tokens may have been replaced because it leaked.
table({.name = "service_keys",
       .protection = Sealed("purpose version"),
       .expiry = {kNever, {}},
       .after_restore = AfterRestore(kDropped, "purpose IN ('jwt', 'oidc')"),
       .invariants = {{"passwords whose OPAQUE key is missing",
                       "SELECT COUNT(*) FROM password_credentials WHERE opaque_key_version NOT IN "
                       "(SELECT version FROM service_keys WHERE purpose = 'opaque')"}}});

// An expired token stays, as the maker of its descendants.
table({.name = "api_tokens",
       .protection = Tagged("id secret_hash description actions key_prefixes epoch create_time "
                            "expire_time revoke_time"),
       .expiry = {kNever,
                  {{.column = "create_time",
                    .moves_with_it = "expire_time",
                    .audit_action = "api_token.clamp"}}},
       .after_restore = AfterRestore(kHeld)});

table({.name = "audit",
       .protection = kUnprotected,
       .expiry = {kNever, {}},
       .after_restore = AfterRestore(kKept),
       .invariants = {{"missing entries",
                       "SELECT MAX(sequence) - COUNT(*) - (SELECT COALESCE(MAX(CAST(subject AS "
                       "BIGINT)), 0) FROM audit WHERE action = 'audit.prune') FROM audit"}}});

table({.name = "requests",
       .protection = Sealed("actor id"),
       .expiry = {kSwept, {{"expire_time", "limits.request_id_lifetime"}}},
       .after_restore = AfterRestore(kDropped)});
