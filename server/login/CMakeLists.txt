add_library(server_login STATIC
  accounts.cc
  guesses.cc
  password_keys.cc
  password_login.cc
  sessions.cc
  username.cc
)
target_link_libraries(server_login
  PUBLIC server_access server_store
  PRIVATE absl::str_format PkgConfig::sodium PkgConfig::utf8proc)
