percuda_library(cuda
  SOURCES allocations.cpp compile.cpp device.cpp driver.cpp image.cpp libraries.cpp memory.cpp module.cpp nvrtc.cpp
          staging.cpp stream.cpp
  LINKS percuda_cache percuda_devices percuda_threads ${CMAKE_DL_LIBS})
