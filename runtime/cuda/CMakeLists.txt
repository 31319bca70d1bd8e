percuda_library(cuda
  SOURCES allocations.cpp compile.cpp device.cpp driver.cpp image.cpp libraries.cpp memory.cpp module.cpp nvrtc.cpp
          pool.cpp resident_code.cpp staging.cpp stream.cpp
  LINKS percuda_cache percuda_threads ${CMAKE_DL_LIBS})
