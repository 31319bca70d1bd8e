# These use only the shared library and its public headers.

# What must hold on any engine runs on interp, cpu, gpu and opencl.
add_library(percuda_engine_tests OBJECT any_engine_test.cpp)
target_link_libraries(percuda_engine_tests PUBLIC percuda percuda_settings GTest::gtest)
target_compile_options(percuda_engine_tests PRIVATE -O0)

percuda_test(api
  SOURCES array_test.cpp c_interface_test.cpp dlpack_test.cpp kernel_test.cpp users_text_test.cpp value_test.cpp
  LINKS percuda_engine_tests)
percuda_test(api_cpu SOURCES containment_test.cpp cpu_test.cpp host_process_test.cpp LINKS percuda_engine_tests)
if(TARGET percuda_llvm)
  percuda_test(api_fake_gpu SOURCES fake_gpu_test.cpp LINKS percuda percuda_settings fake_cuda_driver)
endif()
percuda_test(api_opencl SOURCES opencl_test.cpp LINKS percuda_engine_tests)
percuda_test(api_gpu GPU SOURCES gpu_test.cpp LINKS percuda_engine_tests percuda_cuda)

add_test(NAME api/ExportsExactlyTheHeader
  COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} -DLIBRARY=$<TARGET_FILE:percuda>
          -DHEADER=${PROJECT_SOURCE_DIR}/runtime/include/percuda.h
          -DPRIVATE_HEADER=${PROJECT_SOURCE_DIR}/runtime/api/perl_host.hpp -P ${CMAKE_CURRENT_SOURCE_DIR}/exports.cmake)

find_program(PYTHON_EXECUTABLE python3 HINTS /usr/bin)
if(PYTHON_EXECUTABLE AND NOT PERCUDA_SANITIZE)
  add_test(NAME api/DlpackWithNumpy
    COMMAND ${PYTHON_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/dlpack_peers.py $<TARGET_FILE:percuda> numpy)
  set_tests_properties(api/DlpackWithNumpy PROPERTIES SKIP_RETURN_CODE 77)
endif()

function(percuda_sample_test source expected)
  cmake_path(GET source STEM name)
  add_executable(${name}_sample ${PROJECT_SOURCE_DIR}/samples/embedding/${source})
  target_link_libraries(${name}_sample PRIVATE percuda percuda_settings)
  set_target_properties(${name}_sample PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests UNITY_BUILD OFF)
  add_test(NAME api/sample.${name} COMMAND ${name}_sample ${ARGN})
  set_tests_properties(api/sample.${name} PROPERTIES
    PASS_REGULAR_EXPRESSION ${expected}
    FAIL_REGULAR_EXPRESSION Sanitizer)
endfunction()

percuda_sample_test(saxpy.c "^12 24 36 48,")
percuda_sample_test(heat.cpp "the middle is at 25\\.0 degrees")

# A formula with a mistake is reported and skipped.
file(CONFIGURE OUTPUT pixels.json CONTENT "[[[10, 20, 30], [40, 50, 60]]]")
percuda_sample_test(photo_filter.cpp "^formula:1:1: error: [^\n]*valeu" pixels.json filtered.json
  "255 - $value" "$valeu" "near($in, 0, 1) / 5")
add_test(NAME api/sample.photo_filter.result COMMAND ${CMAKE_COMMAND} -E cat filtered.json)
set_tests_properties(api/sample.photo_filter PROPERTIES FIXTURES_SETUP filtered)
set_tests_properties(api/sample.photo_filter.result PROPERTIES
  FIXTURES_REQUIRED filtered PASS_REGULAR_EXPRESSION "43, ?41, ?39[^0-9]*43, ?41, ?39")
