percuda_library(ir SOURCES fault.cpp make.cpp print.cpp types.cpp verify.cpp walk.cpp LINKS percuda_core)
