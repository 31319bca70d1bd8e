# Objects, since nothing in libpercuda itself calls them.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  find_path(PERCUDA_XBYAK_INCLUDE_DIR xbyak/xbyak.h REQUIRED)
  add_library(percuda_machine OBJECT x86.cpp x86_space.cpp)
  target_include_directories(percuda_machine SYSTEM PRIVATE ${PERCUDA_XBYAK_INCLUDE_DIR})
else()
  add_library(percuda_machine OBJECT elsewhere.cpp)
endif()
target_link_libraries(percuda_machine PUBLIC percuda_settings)
