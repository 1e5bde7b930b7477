server_library(vault PUBLIC nlohmann_json::nlohmann_json server_keys server_workloads)
target_compile_definitions(server_vault PRIVATE CURVET_VERSION="${PROJECT_VERSION}")
