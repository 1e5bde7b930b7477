# Messages only: the server and the CLI call through gRPC's generic API, and need no stubs.
set(protos
  curvet/v1/admin.proto
  curvet/v1/agreement.proto
  curvet/v1/bls.proto
  curvet/v1/curve.proto
  curvet/v1/device.proto
  curvet/v1/item_error.proto
  curvet/v1/key.proto
  curvet/v1/oprf.proto
  curvet/v1/options.proto
  curvet/v1/password.proto
  curvet/v1/pin.proto
  curvet/v1/restore.proto
  curvet/v1/session.proto
  curvet/v1/signing.proto
  curvet/v1/user.proto
  google/rpc/status.proto
)

# generate_messages(OUT_SOURCES ROOT FILE...)
function(generate_messages out root)
  foreach(proto IN LISTS ARGN)
    string(REGEX REPLACE "\\.proto$" ".pb" stem ${CMAKE_CURRENT_BINARY_DIR}/${proto})
    add_custom_command(
      OUTPUT ${stem}.cc ${stem}.h
      COMMAND protobuf::protoc -I ${root} -I ${PROJECT_SOURCE_DIR}/proto
              --cpp_out ${CMAKE_CURRENT_BINARY_DIR} ${root}/${proto}
      DEPENDS ${root}/${proto})
    list(APPEND ${out} ${stem}.cc ${stem}.h)
  endforeach()
  set(${out} ${${out}} PARENT_SCOPE)
endfunction()

generate_messages(sources ${CMAKE_CURRENT_SOURCE_DIR} ${protos})

# The standard health and reflection services.
find_path(GRPC_PROTO_DIR grpc/health/v1/health.proto PATHS /usr/share/grpc-proto REQUIRED)
generate_messages(sources ${GRPC_PROTO_DIR} grpc/health/v1/health.proto
                  grpc/reflection/v1/reflection.proto)

add_library(curvet_proto STATIC ${sources})
target_include_directories(curvet_proto SYSTEM PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(curvet_proto PUBLIC protobuf::libprotobuf)
