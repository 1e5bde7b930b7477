add_subdirectory(base)
