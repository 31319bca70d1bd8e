percuda_library(handwritten
  SOURCES arguments.cpp c_library.cpp cubin.cpp launch.cpp program.cpp ptx.cpp signature.cpp source.cpp
  LINKS percuda_array percuda_jit)
