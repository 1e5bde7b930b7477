add_library(server_services STATIC
  admin_service.cc
  curve_service.cc
  key_service.cc
  password_service.cc
  services.cc
  signing_service.cc
)
target_link_libraries(server_services PUBLIC curvet_proto server_keys server_login)
