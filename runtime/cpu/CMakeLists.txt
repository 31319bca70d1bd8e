percuda_library(cpu
  SOURCES boxes.cpp cpu_kernel.cpp private_copies.cpp run.cpp scratch.cpp strands.cpp
  LINKS percuda_emit percuda_engine percuda_jit percuda_threads)
