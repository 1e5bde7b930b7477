add_library(server_login STATIC
  sessions.cc
)
target_link_libraries(server_login
  PUBLIC server_store
  PRIVATE absl::str_format PkgConfig::sodium PkgConfig::utf8proc)
