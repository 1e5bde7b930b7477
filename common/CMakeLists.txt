add_library(curvet_common STATIC data_dir.cc text.cc)
target_include_directories(curvet_common PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(curvet_common PUBLIC absl::statusor absl::strings PRIVATE PkgConfig::utf8proc)
