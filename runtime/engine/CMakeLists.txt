percuda_library(engine SOURCES call.cpp native.cpp LINKS percuda_analysis percuda_array)
