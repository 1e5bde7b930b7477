add_subdirectory(opaque)
add_subdirectory(oprf)
