// A restore forgets the encryptions since the backup. limits.key_encryptions leaves room for them.
table({.name = "key_usage",
       .protection = kUnprotected,
       .expiry = {kNever, {}},
       .after_restore = AfterRestore(kKept)});
