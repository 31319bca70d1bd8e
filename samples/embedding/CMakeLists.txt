# A project of its own, which uses an installed PerCUDA:
#
#   cmake -S samples/embedding -B build-samples -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build-samples
cmake_minimum_required(VERSION 3.22)
project(PerCUDASamples LANGUAGES C CXX)

find_package(PerCUDA 0.1 REQUIRED)

add_executable(saxpy saxpy.c)
target_link_libraries(saxpy PRIVATE PerCUDA::percuda)

foreach(name heat photo_filter)
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE PerCUDA::percuda)
  target_compile_features(${name} PRIVATE cxx_std_20)
endforeach()

include(CheckLanguage)
check_language(CUDA)
# CMake knows C++20 for nvcc from 3.25.2, so the flag is given by hand.
if(CMAKE_CUDA_COMPILER)
  enable_language(CUDA)
  add_executable(thrust_digits thrust_digits.cu)
  target_link_libraries(thrust_digits PRIVATE PerCUDA::percuda)
  target_compile_options(thrust_digits PRIVATE -std=c++20)

  add_executable(brighten brighten.c)
  percuda_add_kernel(brighten brighten.pl TYPES pixels:C)
endif()
