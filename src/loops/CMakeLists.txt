percuda_library(loops
  SOURCES accumulation.cpp bare_scan.cpp carried.cpp collapse.cpp counted.cpp dependence.cpp flow.cpp footprint.cpp fusion.cpp
          lists.cpp normalise.cpp offers.cpp outline.cpp plan.cpp proof.cpp samples.cpp sinks.cpp sorts.cpp
          surveys.cpp time_loop.cpp tree.cpp values.cpp
  LINKS percuda_core)
