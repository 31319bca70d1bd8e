find_package(GTest REQUIRED)
include(GoogleTest)

add_subdirectory(common)
add_subdirectory(array)
add_subdirectory(cache)
add_subdirectory(cuda)
add_subdirectory(bench)
