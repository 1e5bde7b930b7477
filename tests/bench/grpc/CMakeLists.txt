add_executable(curvet_grpc_bench ../../support/bytes.cc ../scale/server.cc client.cc main.cc)
target_include_directories(curvet_grpc_bench PRIVATE ../..)
target_link_libraries(curvet_grpc_bench PRIVATE
  absl::synchronization curvet_proto fastest gRPC::grpc++ PkgConfig::sodium server_store)
