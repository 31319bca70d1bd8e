percuda_library(parallel
  SOURCES accumulation.cpp arrays.cpp cell_values.cpp collapse.cpp control.cpp definitions.cpp dense_lists.cpp dependence.cpp
          draft.cpp drafting.cpp effects.cpp element_updates.cpp extremes.cpp fusion.cpp holes.cpp
          host_calls.cpp inspector.cpp integer_sets.cpp items.cpp iterations.cpp list_uses.cpp normalise.cpp
          offload.cpp outline.cpp parallelise.cpp plan_loop.cpp planning.cpp private_lists.cpp recurrences.cpp
          scalars.cpp scans.cpp search.cpp selections.cpp shorthand.cpp sizing.cpp sorts.cpp streams.cpp temporaries.cpp time_loops.cpp
          call_loop.cpp call_stacks.cpp inline_calls.cpp list_requests.cpp parsed_numbers.cpp probe.cpp single_results.cpp lists/copies.cpp lists/maps.cpp
          lists/boxes.cpp lists/classes.cpp lists/edits.cpp lists/flat_expressions.cpp lists/flat_memory.cpp
          lists/flatten.cpp lists/layouts.cpp lists/private_hashes.cpp lists/small_records.cpp lists/views.cpp
          nests/accumulators.cpp nests/affine.cpp nests/axes.cpp nests/blocking.cpp nests/canonical.cpp
          nests/cells.cpp nests/expressions.cpp nests/graph.cpp nests/grids.cpp nests/guards.cpp
          nests/holes.cpp nests/launches.cpp nests/model.cpp nests/nest.cpp nests/plan_nest.cpp nests/polyhedra.cpp
          nests/scheduler.cpp nests/silent_stores.cpp nests/staging.cpp nests/storage.cpp nests/time_tiling.cpp nests/wavefront.cpp
  LINKS percuda_passes PkgConfig::isl)
