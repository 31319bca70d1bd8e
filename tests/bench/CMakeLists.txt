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
