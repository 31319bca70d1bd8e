percuda_library(engine SOURCES call.cpp deep_stack.cpp native.cpp printing.cpp snapshots.cpp
  LINKS percuda_analysis percuda_array percuda_heap)
