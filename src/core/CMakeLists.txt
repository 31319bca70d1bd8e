percuda_library(core
  SOURCES alias_guards.cpp captures.cpp core.cpp data_uses.cpp fold.cpp input_uses.cpp lifetimes.cpp literals.cpp records.cpp refills.cpp spelling_use.cpp
    print.cpp table.cpp updates.cpp verify.cpp
  LINKS percuda_support)
