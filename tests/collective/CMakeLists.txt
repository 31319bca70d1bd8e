percuda_test(collective GPU
  SOURCES inspection_test.cpp ordered_folds_test.cpp ordered_grids_test.cpp primitives_test.cpp
          printing_test.cpp reductions_test.cpp steps_test.cpp
  LINKS percuda_collective percuda_trial)
