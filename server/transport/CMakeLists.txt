find_package(Boost REQUIRED)

add_library(server_transport STATIC
  certificates.cc connect.cc grpc_server.cc http_routes.cc http_server.cc listener.cc rpc_status.cc
  standard_services.cc)
target_link_libraries(server_transport
  PUBLIC server_dispatcher
  PRIVATE Boost::headers OpenSSL::SSL absl::synchronization curvet_common curvet_proto gRPC::grpc++)
