# A plain kernel's loops are run as the runner runs any grid kernel, so the two are one library.
target_sources(percuda_runner PRIVATE appraisal.cpp attempt.cpp bound_part.cpp compiled_loops.cpp explain.cpp lending.cpp
  launcher.cpp loop_call.cpp operands.cpp whole_arrays.cpp)
target_link_libraries(percuda_runner PUBLIC percuda_collective percuda_loops)
