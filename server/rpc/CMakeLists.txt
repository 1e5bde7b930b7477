server_library(rpc PUBLIC curvet_proto server_store PRIVATE nlohmann_json::nlohmann_json ZLIB::ZLIB)
