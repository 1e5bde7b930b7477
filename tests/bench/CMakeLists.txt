add_executable(curvet_bench
  ../support/bytes.cc
  curve9767.cc
  curve25519.cc
  bls12_381.cc
  ed25519.cc
  gls254.cc
  harness.cc
  hash.cc
  maps.cc
  modular.cc
  pin.cc
  rsa.cc
  ../support/rsa_key.cc
)
target_include_directories(curvet_bench PRIVATE .. ${PROJECT_SOURCE_DIR}/core/src)
target_link_libraries(curvet_bench PRIVATE
  curvet::core argon2 fastest OpenSSL::Crypto PkgConfig::sodium peers gmpxx gmp)

if(TARGET curvet_research)
  file(GLOB research_rows CONFIGURE_DEPENDS research/*.cc)
  add_executable(curvet_research_bench
    ../support/bytes.cc ../support/rsa_key.cc harness.cc ${research_rows})
  target_include_directories(curvet_research_bench PRIVATE ..)
  target_link_libraries(curvet_research_bench PRIVATE
    curvet::research circl OpenSSL::Crypto PkgConfig::sodium peers gmpxx gmp)
endif()

if(CURVET_SERVICE)
  add_subdirectory(grpc)
  add_subdirectory(scale)
endif()
