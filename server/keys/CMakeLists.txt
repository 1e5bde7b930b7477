server_library(keys PUBLIC server_access server_crypto
  PRIVATE nlohmann_json::nlohmann_json PkgConfig::sodium ZLIB::ZLIB)
