percuda_library(host SOURCES host_kernel.cpp LINKS percuda_emit percuda_engine percuda_heap percuda_jit)
