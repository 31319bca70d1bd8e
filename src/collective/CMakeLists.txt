percuda_library(collective_plans
  SOURCES contributions.cpp cpu_plan.cpp gpu_plan.cpp histograms.cpp invariants.cpp reductions.cpp runs.cpp steps.cpp
  LINKS percuda_analysis)
