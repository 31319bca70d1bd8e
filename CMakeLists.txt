cmake_minimum_required(VERSION 3.22)
project(PerCUDA VERSION 0.2.0 DESCRIPTION "Compiles numeric Perl to CUDA" LANGUAGES C CXX)

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 12)
  message(FATAL_ERROR "PerCUDA needs g++ 12 or later, and this is ${CMAKE_CXX_COMPILER_VERSION}")
endif()

option(PERCUDA_TESTS "Build the tests" ON)
option(PERCUDA_WERROR "Treat compiler warnings as errors" OFF)
option(PERCUDA_PRECOMPILE "Precompile the library headers; this hides missing includes" OFF)
set(PERCUDA_SANITIZE OFF CACHE STRING "ON for AddressSanitizer and UndefinedBehaviorSanitizer; thread; or fuzz")

# The time goes into kernels, which are compiled apart; -O3 here would only slow the build.
string(REPLACE -O3 -O2 CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(GNUInstallDirs)
include(cmake/Embed.cmake)
include(cmake/Random123.cmake)
find_package(fmt REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(isl REQUIRED IMPORTED_TARGET GLOBAL isl)
include(cmake/Targets.cmake)

add_subdirectory(src)
add_subdirectory(runtime)
include(cmake/Install.cmake)

if(PERCUDA_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
