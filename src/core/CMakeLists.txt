percuda_library(core
  SOURCES builtins.cpp core.cpp fold.cpp input_uses.cpp lifetimes.cpp updates.cpp
  LINKS percuda_support)
