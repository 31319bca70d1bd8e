# The settings that all of the project's own targets share.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# The programs in a build folder then find its libraries wherever the folder is copied.
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_library(percuda_settings INTERFACE)
target_include_directories(percuda_settings INTERFACE ${PROJECT_SOURCE_DIR})
# Perl rounds a product before it adds, so the host must not fuse them either.
target_compile_options(percuda_settings INTERFACE
  -ffp-contract=off -Wall -Wextra -Wshadow -Wno-missing-field-initializers
  $<$<BOOL:${PERCUDA_WERROR}>:-Werror>)

if(PERCUDA_SANITIZE STREQUAL thread)
  add_compile_options(-fsanitize=thread)
  add_link_options(-fsanitize=thread)
elseif(PERCUDA_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS
                      -DPERCUDA_ADDRESS_SANITIZER)
  add_link_options(-fsanitize=address,undefined)
  if(PERCUDA_SANITIZE STREQUAL fuzz)
    add_compile_options(-fsanitize=fuzzer-no-link)
  endif()
  if(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
    add_compile_options(-fsanitize-ignorelist=${CMAKE_CURRENT_LIST_DIR}/sanitizer_ignore.txt)
    # A C program must bring the part of the runtime that libpercuda needs.
    add_link_options("$<$<LINK_LANGUAGE:C>:-fsanitize-link-c++-runtime;-lstdc++>")
  endif()
endif()

# GCC 12 sees an overlap in every `"text" + std::string` that it inlines (its bug 105329).
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  target_compile_options(percuda_settings INTERFACE -Wno-restrict)
endif()

# percuda_precompile(NAME HEADERS header... LINKS target...) makes percuda_NAME_headers, for REUSE_FROM.
function(percuda_precompile name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "HEADERS;LINKS")
  file(CONFIGURE OUTPUT ${name}_headers.cpp CONTENT "")
  add_library(percuda_${name}_headers OBJECT ${CMAKE_CURRENT_BINARY_DIR}/${name}_headers.cpp)
  target_link_libraries(percuda_${name}_headers PRIVATE percuda_settings fmt::fmt ${arg_LINKS})
  target_precompile_headers(percuda_${name}_headers PRIVATE ${PROJECT_SOURCE_DIR}/cmake/precompiled.hpp ${arg_HEADERS})
endfunction()

function(percuda_reuse_headers target name)
  if(PERCUDA_PRECOMPILE)
    target_link_libraries(${target} PRIVATE fmt::fmt)
    target_precompile_headers(${target} REUSE_FROM percuda_${name}_headers)
  endif()
endfunction()

if(PERCUDA_PRECOMPILE)
  # One precompiled header serves libraries and programs only if their flags agree.
  set(CMAKE_CXX_COMPILE_OPTIONS_PIE ${CMAKE_CXX_COMPILE_OPTIONS_PIC})
  percuda_precompile(library)
endif()

# percuda_library(NAME SOURCES file... [LINKS target...]) makes the static library percuda_NAME.
function(percuda_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LINKS")
  add_library(percuda_${name} STATIC ${arg_SOURCES})
  target_link_libraries(percuda_${name} PUBLIC percuda_settings ${arg_LINKS})
  percuda_reuse_headers(percuda_${name} library)
endfunction()

# percuda_test(NAME [GPU] SOURCES file... [LINKS target...]) makes and registers the program NAME_test.
# GPU gives its tests the label `gpu`, by which `./dev gpu-test` picks them, and runs them one at a time.
function(percuda_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "GPU" "" "SOURCES;LINKS")
  add_executable(${name}_test ${arg_SOURCES})
  target_link_libraries(${name}_test PRIVATE percuda_test_environment GTest::gmock_main ${arg_LINKS})
  percuda_reuse_headers(${name}_test test)
  # Optimising the tests themselves takes longer than it saves.
  target_compile_options(${name}_test PRIVATE -O0)
  set_target_properties(${name}_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  if(arg_GPU)
    set(labels PROPERTIES LABELS gpu RESOURCE_LOCK gpu)
  endif()
  gtest_discover_tests(${name}_test DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 TEST_PREFIX ${name}/ ${labels})
endfunction()
