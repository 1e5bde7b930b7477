file(GLOB sources CONFIGURE_DEPENDS *.cc)
server_library(access SOURCES ${sources} PUBLIC server_rpc PRIVATE nlohmann_json::nlohmann_json)

file(GLOB sources CONFIGURE_DEPENDS workloads/*.cc)
server_library(workloads SOURCES ${sources}
  PUBLIC nlohmann_json::nlohmann_json server_access server_crypto
  PRIVATE PkgConfig::sodium server_url)
