percuda_library(support
  SOURCES diagnostic.cpp format.cpp number.cpp source.cpp storage.cpp suggest.cpp text.cpp
  LINKS fmt::fmt)
