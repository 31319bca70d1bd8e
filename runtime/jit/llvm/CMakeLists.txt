# libpercuda_llvm.so: all that touches Clang and LLVM, apart so that only programs that use it pay to load it.

# LLVM's own CMake packages want every tool and static library installed, so we look for just what we use.
set(PERCUDA_LLVM_ROOT /usr/lib/llvm-16 CACHE PATH "Where LLVM 16 and Clang 16 are installed")
set(search PATHS ${PERCUDA_LLVM_ROOT} PATH_SUFFIXES include lib lib64 NO_DEFAULT_PATH NO_CACHE)
find_path(llvm_headers llvm-c/Core.h ${search})
find_path(clang_headers clang/Tooling/Tooling.h ${search})
find_library(llvm_library LLVM-16 ${search})
find_library(clang_library NAMES libclang-cpp.so.16 ${search})
if(NOT (llvm_headers AND clang_headers AND llvm_library AND clang_library))
  message(STATUS "The cpu engine is not built: LLVM 16 and Clang 16 are not in ${PERCUDA_LLVM_ROOT}")
  return()
endif()

# Inline code from LLVM's headers must agree with its libraries, so it takes no sanitizer and no assertions.
# Little of it runs. With the same flags in every kind of build, ccache compiles it once.
set_directory_properties(PROPERTIES COMPILE_OPTIONS "" LINK_OPTIONS "")
string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
set(CMAKE_CXX_FLAGS_${build_type} "-O0 -DNDEBUG")

add_library(percuda_llvm MODULE back_end.cpp declarations.cpp front_end.cpp layout.cpp linker.cpp toolchain.cpp)
target_include_directories(percuda_llvm SYSTEM PRIVATE ${llvm_headers} ${clang_headers})
# Generated code finds its helper routines in the last three.
target_link_libraries(percuda_llvm PRIVATE percuda_settings ${clang_library} ${llvm_library} ${CMAKE_DL_LIBS}
  m gcc_s atomic)
target_link_options(percuda_llvm PRIVATE LINKER:--no-as-needed LINKER:--no-undefined)
set_target_properties(percuda_llvm PROPERTIES
  UNITY_BUILD OFF
  INSTALL_RPATH_USE_LINK_PATH ON
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
