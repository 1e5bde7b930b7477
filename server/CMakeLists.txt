add_subdirectory(base)
add_subdirectory(store)
add_subdirectory(access)
add_subdirectory(algorithms)
add_subdirectory(keys)
add_subdirectory(login)
add_subdirectory(api)
add_subdirectory(config)
add_subdirectory(transport)

add_library(server_dispatcher STATIC
  api/codec.cc api/dispatcher.cc api/rate_limiter.cc api/work_queue.cc)
target_link_libraries(server_dispatcher
  PUBLIC server_base
  PRIVATE curvet_common curvet_proto nlohmann_json::nlohmann_json)
