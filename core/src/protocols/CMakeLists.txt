add_subdirectory(opaque)
add_subdirectory(oprf)
add_subdirectory(device)
