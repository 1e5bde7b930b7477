add_subdirectory(opaque)
add_subdirectory(oprf)
add_subdirectory(device)
add_subdirectory(pin)
