percuda_library(schedule
  SOURCES boundaries.cpp candidates.cpp choose.cpp defer_checks.cpp demands.cpp inspect.cpp
          keep_in_registers.cpp large_call.cpp pace_loops.cpp patches.cpp polynomial.cpp schedule.cpp straighten.cpp streams.cpp
          deferred_stores.cpp tensor_products.cpp terms.cpp tile_shapes.cpp tiles.cpp walks.cpp windows.cpp
          collective_plan.cpp contributions.cpp cpu_reductions.cpp histograms.cpp reductions.cpp time_loops.cpp
          distribution.cpp ordered_updates.cpp term_logs.cpp vector_loads.cpp
          cpu_phases.cpp cpu_products.cpp if_conversion.cpp places.cpp row_windows.cpp
          lay_out.cpp skeleton_builder.cpp tile_layout.cpp verify_skeleton.cpp walk_layout.cpp
  LINKS percuda_passes)
