add_library(server_keys STATIC
  evaluations.cc
  key_cache.cc
  key_checks.cc
  key_manager.cc
  signatures.cc
  signing_log.cc
)
target_link_libraries(server_keys PUBLIC server_access server_algorithms server_store)
