add_library(server_access STATIC api_tokens.cc audit_log.cc caller.cc token_authenticator.cc)
target_link_libraries(server_access PUBLIC server_store PRIVATE curvet_common)
