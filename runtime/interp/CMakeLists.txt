percuda_library(interp
  SOURCES expressions.cpp interpret.cpp intrinsics.cpp machine.cpp subs.cpp
  LINKS percuda_engine percuda_heap percuda_random)
