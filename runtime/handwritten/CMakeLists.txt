percuda_library(handwritten
  SOURCES arguments.cpp cubin.cpp launch.cpp program.cpp ptx.cpp signature.cpp source.cpp
  LINKS percuda_array percuda_jit)
