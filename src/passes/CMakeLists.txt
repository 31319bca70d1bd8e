percuda_library(passes
  SOURCES expand_private_updates.cpp fold_ranges.cpp forward_values.cpp hoist_checks.cpp narrow_integers.cpp
          pipeline.cpp prune.cpp
  LINKS percuda_analysis)
