percuda_library(core
  SOURCES builtins.cpp captures.cpp core.cpp fold.cpp input_uses.cpp lifetimes.cpp literals.cpp refills.cpp spelling_use.cpp
    updates.cpp
  LINKS percuda_support)
