percuda_library(runner
  SOURCES binding.cpp bound_call.cpp call_values.cpp engine_choice.cpp gpu_fallback.cpp grid_size.cpp listing.cpp
          explain.cpp plain_binding.cpp replay.cpp runner.cpp specialisation.cpp specialisations.cpp
          batch.cpp compiled_grid.cpp engine_kernel.cpp inspection.cpp logged_grid.cpp ordered_grid.cpp
  LINKS percuda_collective percuda_cpu percuda_gpu percuda_host percuda_interp percuda_opencl percuda_driver percuda_standalone)
