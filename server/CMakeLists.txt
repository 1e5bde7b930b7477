add_subdirectory(base)
add_subdirectory(store)
add_subdirectory(access)
add_subdirectory(login)
