percuda_library(driver
  SOURCES cost_model.cpp explain.cpp forecast.cpp options.cpp program.cpp rank_costs.cpp read_options.cpp
  LINKS percuda_analysis percuda_lower percuda_parallel percuda_schedule percuda_specialise)
