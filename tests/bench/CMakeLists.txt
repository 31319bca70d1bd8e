# bench.pl is run by hand. This keeps its baseline compiling on machines that cannot run it.
find_program(PERCUDA_NVCC nvcc)
if(PERCUDA_NVCC)
  add_test(NAME bench.handwritten_kernels_compile
    COMMAND ${PERCUDA_NVCC} -std=c++17 -Werror all-warnings -c ${CMAKE_CURRENT_SOURCE_DIR}/handwritten.cu
            -o ${CMAKE_CURRENT_BINARY_DIR}/handwritten.o)
endif()

# For auto.pl.
add_executable(repeat_calls repeat_calls.cpp)
target_link_libraries(repeat_calls PRIVATE percuda_percudac_commands)

# For opencl.pl.
if(PERCUDA_OPENCL_HEADERS)
  add_executable(naive_opencl naive_opencl.cpp)
  target_link_libraries(naive_opencl PRIVATE percuda_percudac_commands)
  target_include_directories(naive_opencl SYSTEM PRIVATE ${PERCUDA_OPENCL_HEADERS})
  set_target_properties(naive_opencl PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  percuda_embed(naive_opencl naive_text.hpp naive_text naive.cl)
endif()
