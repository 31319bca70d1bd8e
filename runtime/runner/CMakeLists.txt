percuda_library(runner
  SOURCES binding.cpp engine_choice.cpp listing.cpp runner.cpp specialisation.cpp
  LINKS percuda_cpu percuda_gpu percuda_interp percuda_kernel)
