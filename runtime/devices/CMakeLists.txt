percuda_library(devices SOURCES buffer.cpp code.cpp device.cpp pool.cpp LINKS percuda_support)
