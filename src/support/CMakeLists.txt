percuda_library(support SOURCES diagnostic.cpp number.cpp source.cpp storage.cpp suggest.cpp text.cpp LINKS fmt::fmt)
