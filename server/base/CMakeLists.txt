find_package(prometheus-cpp CONFIG REQUIRED)

add_library(server_base STATIC errors.cc log.cc metrics.cc)
target_include_directories(server_base PUBLIC ..)
target_link_libraries(server_base
  PUBLIC absl::status absl::statusor absl::strings
  PRIVATE absl::time PkgConfig::utf8proc prometheus-cpp::core)
