table({.name = "keys",
       .protection = Tagged(
           "name id algorithm enabled exportable current_version latest_version rotation_period "
           "next_rotation_time destroy_time epoch create_time | skipped_versions version_epoch"
           " | has_mac_keys serves_jwks deletion_allowed"),
       .expiry = {kNever,
                  {{"destroy_time", "limits.key_recovery_period"},
                   {.column = "next_rotation_time", .further_by = "rotation_period"}}},
       .after_restore = AfterRestore(kHeld)});

table({.name = "key_versions",
       .protection = {"key_id version keys.algorithm enabled imported public_key create_time"
                      " | certificate_chain retired",
                      "key_id version keys.algorithm"},
       .expiry = {kNever, {}},
       .after_restore = AfterRestore(kKept),
       .invariants = {{"keys that lack a version",
                       "SELECT COUNT(*) FROM keys WHERE latest_version - skipped_versions <> "
                       "(SELECT COUNT(*) FROM key_versions WHERE key_id = keys.id)"}}});
