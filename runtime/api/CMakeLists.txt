# libpercuda: the whole compiler and runtime behind the C API, which is all that it exports beside perl_host.hpp.

find_path(PERCUDA_DLPACK_INCLUDE_DIR dlpack/dlpack.h REQUIRED)

add_library(percuda SHARED
  arrays.cpp blame.cpp boundary.cpp call_frame.cpp calls.cpp device_memory.cpp dlpack.cpp enums.cpp hashes.cpp
  kernels.cpp list_arguments.cpp lists.cpp modules.cpp perl_host.cpp streams.cpp strided.cpp values.cpp)
target_link_libraries(percuda PRIVATE percuda_settings percuda_data percuda_handwritten percuda_machine percuda_report percuda_runner percuda_values)
target_include_directories(percuda PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/runtime/include>)
target_include_directories(percuda SYSTEM PRIVATE ${PERCUDA_DLPACK_INCLUDE_DIR})
target_compile_definitions(percuda PRIVATE PERCUDA_VERSION_TEXT="${PROJECT_VERSION}")
target_link_options(percuda PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(percuda PROPERTIES
  VERSION ${PROJECT_VERSION}
  SOVERSION 0
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
