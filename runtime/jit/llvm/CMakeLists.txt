# libpercuda_llvm.so: all that touches Clang and LLVM, apart so that only programs that use it pay to load it.

if(NOT CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|aarch64)$")
  message(STATUS "The cpu engine is not built: it needs x86-64 or AArch64")
  return()
endif()
include(${PROJECT_SOURCE_DIR}/cmake/LLVM.cmake)
if(NOT TARGET percuda_clang)
  return()
endif()

# Inline code from LLVM's headers must agree with its libraries, so it takes no sanitizer and no assertions.
# Little of it runs. With the same flags in every kind of build, ccache compiles it once.
set_directory_properties(PROPERTIES COMPILE_OPTIONS "" LINK_OPTIONS "")
string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
set(CMAKE_CXX_FLAGS_${build_type} "-O0 -DNDEBUG")

set(opencl accesses.cpp address_spaces.cpp body.cpp calls.cpp expressions.cpp flatten.cpp liveness.cpp program.cpp types.cpp)
list(TRANSFORM opencl PREPEND opencl/)
# They include the same headers, which take longer to compile than they do.
set_source_files_properties(${opencl} PROPERTIES UNITY_GROUP opencl)

add_library(percuda_llvm MODULE back_end.cpp declarations.cpp front_end.cpp layout.cpp toolchain.cpp ${opencl})
target_link_libraries(percuda_llvm PRIVATE percuda_settings percuda_clang fmt::fmt)
target_link_options(percuda_llvm PRIVATE LINKER:--no-undefined)
set_target_properties(percuda_llvm PROPERTIES
  UNITY_BUILD ON
  UNITY_BUILD_MODE GROUP
  INSTALL_RPATH_USE_LINK_PATH ON
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
