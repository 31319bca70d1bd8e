add_subdirectory(array)
add_subdirectory(cache)
add_subdirectory(cuda)
