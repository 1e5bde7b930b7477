pkg_check_modules(p11 REQUIRED p11-kit-1) # only its header

add_library(curvet-pkcs11 MODULE module.cc objects.cc server.cc signing.cc)
compile_as_one_file(curvet-pkcs11)
set_target_properties(curvet-pkcs11 PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/lib)
target_include_directories(curvet-pkcs11 SYSTEM PRIVATE ${p11_INCLUDE_DIRS})
target_compile_definitions(curvet-pkcs11 PRIVATE
  CURVET_MAJOR=${PROJECT_VERSION_MAJOR} CURVET_MINOR=${PROJECT_VERSION_MINOR})
target_link_libraries(curvet-pkcs11 PRIVATE
  curvet::core curvet_native_base nlohmann_json::nlohmann_json OpenSSL::Crypto)
# It stays loaded, since libcurl and OpenSSL leave handlers behind.
target_link_options(curvet-pkcs11 PRIVATE
  LINKER:--as-needed,-z,nodelete,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
