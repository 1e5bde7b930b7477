add_library(server_algorithms STATIC
  bls.cc
  curve9767.cc
  ed25519.cc
  maps.cc
  oprf.cc
  registry.cc
  suite.cc
)
target_link_libraries(server_algorithms PUBLIC server_base PRIVATE PkgConfig::sodium)
