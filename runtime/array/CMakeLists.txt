percuda_library(array SOURCES array.cpp convert.cpp generate.cpp host_buffer.cpp LINKS percuda_support)
