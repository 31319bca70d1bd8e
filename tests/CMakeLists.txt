find_package(GTest REQUIRED)
include(GoogleTest)

if(PERCUDA_PRECOMPILE)
  percuda_precompile(test HEADERS <gmock/gmock.h> LINKS GTest::gmock)
  target_compile_options(percuda_test_headers PRIVATE -O0)
endif()

# CTest reads this before any test, so that scripts too stay out of the user's kernel cache.
file(CONFIGURE OUTPUT private_cache.cmake @ONLY
  CONTENT "set(ENV{PERCUDA_CACHE} \"@CMAKE_CURRENT_BINARY_DIR@/kernel-cache\")")
set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES ${CMAKE_CURRENT_BINARY_DIR}/private_cache.cmake)

# The test programs look for the modules beside themselves.
foreach(module libpercuda_llvm.so libpercuda_pictures.so)
  file(CREATE_LINK ../${module} ${CMAKE_CURRENT_BINARY_DIR}/${module} SYMBOLIC)
endforeach()

add_subdirectory(common)
add_subdirectory(api)
add_subdirectory(array)
add_subdirectory(cache)
add_subdirectory(collective)
add_subdirectory(compiler)
add_subdirectory(cuda)
add_subdirectory(fuzzers)
add_subdirectory(jit)
add_subdirectory(opencl)
add_subdirectory(schedule)
add_subdirectory(threads)
add_subdirectory(bench)
add_subdirectory(perl)
add_subdirectory(syntax)
add_subdirectory(kernels)
add_subdirectory(random)
add_subdirectory(percudac)
add_subdirectory(standalone)
add_subdirectory(layers)
add_subdirectory(manual)
