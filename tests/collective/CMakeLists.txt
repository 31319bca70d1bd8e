percuda_test(collective GPU
  SOURCES inspection_test.cpp ordered_folds_test.cpp ordered_grids_test.cpp primitives_test.cpp
          printing_test.cpp reductions_test.cpp steps_test.cpp
  LINKS percuda_collective percuda_trial)

# With fewer threads, the host does not partition the terms of bins.
add_test(NAME collective.four_threads COMMAND collective_test --gtest_filter=*OrderedFolds.EachBin*/Host)
set_tests_properties(collective.four_threads PROPERTIES ENVIRONMENT PERCUDA_THREADS=4)
