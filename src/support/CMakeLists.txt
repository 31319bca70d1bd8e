percuda_library(support SOURCES diagnostic.cpp number.cpp source.cpp storage.cpp LINKS fmt::fmt)
