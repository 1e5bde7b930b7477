
# What needs neither gRPC nor protobuf, and so suits the PKCS #11 module too.
add_library(curvet_native_base STATIC http.cc input.cc target.cc workload.cc)
compile_as_one_file(curvet_native_base)
target_include_directories(curvet_native_base PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(curvet_native_base PUBLIC server_text PRIVATE PkgConfig::curl)

# The gRPC client, for the CLI and for any other program that calls a server.
add_library(curvet_native STATIC client.cc)
target_link_libraries(curvet_native PUBLIC curvet_native_base curvet_proto PRIVATE gRPC::grpc++)
