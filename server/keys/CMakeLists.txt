add_library(server_keys STATIC
  agreements.cc
  evaluations.cc
  jwt.cc
  key_cache.cc
  key_checks.cc
  key_export.cc
  key_life_cycle.cc
  key_manager.cc
  key_records.cc
  signatures.cc
  signing_log.cc
)
target_link_libraries(server_keys PUBLIC server_access server_algorithms server_store)
target_link_libraries(server_keys PRIVATE curvet_common nlohmann_json::nlohmann_json)
