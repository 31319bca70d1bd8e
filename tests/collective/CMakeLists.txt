percuda_test(collective GPU
  SOURCES primitives_test.cpp printing_test.cpp reductions_test.cpp steps_test.cpp
  LINKS percuda_collective percuda_trial)
