percuda_library(interp SOURCES expressions.cpp interpret.cpp machine.cpp LINKS percuda_engine)
