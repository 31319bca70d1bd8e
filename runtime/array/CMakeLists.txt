percuda_library(array
  SOURCES array.cpp convert.cpp copies.cpp generate.cpp host_buffer.cpp truths.cpp
  LINKS percuda_devices percuda_threads percuda_support)
