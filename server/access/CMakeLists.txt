add_library(server_access STATIC caller.cc token_authenticator.cc)
target_link_libraries(server_access PUBLIC server_store)
