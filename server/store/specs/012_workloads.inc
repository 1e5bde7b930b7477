// Each is held, and ends, with its row of api_tokens.
table({.name = "workload_roles",
       .protection = Sealed("name id"),
       .expiry = {kNever, {}},
       .after_restore = AfterRestore(kKept)});
