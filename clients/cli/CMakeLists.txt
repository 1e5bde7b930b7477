add_executable(curvet_cli
  client.cc
  curve.cc
  io.cc
  key.cc
  main.cc
  password.cc
  signing.cc
  user.cc
)
set_target_properties(curvet_cli PROPERTIES OUTPUT_NAME curvet)
target_compile_definitions(curvet_cli PRIVATE CURVET_VERSION="${PROJECT_VERSION}")
# The CLI waits for the server, not for itself, and CLI11 compiles in half the time this way.
set_source_files_properties(main.cc PROPERTIES COMPILE_OPTIONS -O0)
target_link_libraries(curvet_cli PRIVATE
  curvet::core curvet_common curvet_proto gRPC::grpc++ PkgConfig::sodium PkgConfig::utf8proc)
