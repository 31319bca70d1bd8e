percuda_library(engine SOURCES call.cpp LINKS percuda_analysis percuda_array)
