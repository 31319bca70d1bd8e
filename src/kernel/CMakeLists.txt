percuda_library(kernel
  SOURCES options.cpp program.cpp read_options.cpp
  LINKS percuda_analysis percuda_lower percuda_typing)
