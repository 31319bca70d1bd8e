add_library(fake_cuda_driver SHARED fake_driver.cpp)
target_link_libraries(fake_cuda_driver PRIVATE percuda_settings)
set_target_properties(fake_cuda_driver PROPERTIES
  CXX_VISIBILITY_PRESET default LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

# What must hold with any driver runs against both the fake and the real one.
add_library(percuda_device_tests OBJECT any_driver_test.cpp)
target_link_libraries(percuda_device_tests PUBLIC percuda_array percuda_cuda GTest::gtest)
target_compile_options(percuda_device_tests PRIVATE -O0)

percuda_test(cuda
  SOURCES c_interface_test.cpp compile_test.cpp fake_driver_test.cpp handwritten_test.cpp residency_test.cpp
          start_test.cpp
  LINKS percuda percuda_device_tests percuda_handwritten fake_cuda_driver)
percuda_test(cuda_gpu GPU SOURCES real_driver_test.cpp LINKS percuda_device_tests)

find_package(CUDAToolkit 12 QUIET)
if(CUDAToolkit_FOUND)
  target_sources(cuda_test PRIVATE api_test.cpp)
  target_include_directories(cuda_test SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
  set_source_files_properties(api_test.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endif()
