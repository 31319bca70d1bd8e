percuda_library(schedule
  SOURCES boundaries.cpp candidates.cpp choose.cpp count_loops.cpp defer_checks.cpp demands.cpp inspect.cpp
          keep_in_registers.cpp large_call.cpp pace_loops.cpp patches.cpp polynomial.cpp schedule.cpp straighten.cpp streams.cpp
          tiles.cpp windows.cpp
  LINKS percuda_passes)
