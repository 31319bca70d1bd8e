percuda_library(passes
  SOURCES borrow_lists.cpp fetch_arrays.cpp guard_inner_loops.cpp quick_loop.cpp bound_fractions.cpp hoist_loads.cpp
          collect_strings.cpp count_loops.cpp cpu_schedule.cpp drop_repeated_checks.cpp
          expand_private_updates.cpp fold_ranges.cpp forward_values.cpp hoist_checks.cpp
          gpu_schedule.cpp jam_rows.cpp join_exits.cpp name_counters.cpp narrow_integers.cpp pipeline.cpp prune.cpp
          element_offsets.cpp inspector.cpp instrument.cpp slice.cpp multiply_squares.cpp
  LINKS percuda_analysis)
