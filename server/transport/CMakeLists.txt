find_package(Boost REQUIRED)

# What bytes mean, without the sockets that bring them.
server_library(framing SOURCES connect.cc http_routes.cc rpc_status.cc settings.cc
  PUBLIC server_rpc
  PRIVATE nlohmann_json::nlohmann_json)

set(grpc_sources grpc_call.cc grpc_loop.cc grpc_server.cc)
server_library(transport
  SOURCES certificates.cc ${grpc_sources} http_server.cc listener.cc peers.cc standard_services.cc
  PUBLIC server_framing
  PRIVATE absl::synchronization Boost::headers gRPC::grpc++ OpenSSL::SSL)
set_target_properties(server_transport PROPERTIES UNITY_BUILD_MODE GROUP)
set_source_files_properties(${grpc_sources} PROPERTIES UNITY_GROUP grpc)
