add_library(server_algorithms STATIC
  curve9767.cc
  ed25519.cc
  registry.cc
)
target_link_libraries(server_algorithms PUBLIC server_base PRIVATE PkgConfig::sodium)
