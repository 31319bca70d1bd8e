percuda_library(ir
  SOURCES block.cpp extract.cpp fault.cpp make.cpp memory_kinds.cpp print.cpp routines.cpp types.cpp verify.cpp walk.cpp
  LINKS percuda_support)
