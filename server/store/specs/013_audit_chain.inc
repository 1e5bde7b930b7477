// This table and `audit` are authenticated by a service key, and checked by VerifyAudit.
table({.name = "audit_ends",
       .protection = kUnprotected,
       .expiry = {kNever, {}},
       .after_restore = AfterRestore(kKept)});
