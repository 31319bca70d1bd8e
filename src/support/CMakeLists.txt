percuda_library(support
  SOURCES builtins.cpp deadline.cpp diagnostic.cpp format.cpp memory_budget.cpp number.cpp source.cpp storage.cpp suggest.cpp text.cpp
  LINKS fmt::fmt)
