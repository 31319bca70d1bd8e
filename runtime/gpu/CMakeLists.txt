percuda_library(gpu
  SOURCES fault_channel.cpp gpu_kernel.cpp launches.cpp
  LINKS percuda_cuda percuda_emit percuda_engine)
