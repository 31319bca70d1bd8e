percuda_library(standalone
  SOURCES choose_loops.cpp dispatch.cpp effort.cpp files.cpp fractional_sizes.cpp grid_launcher.cpp guards.cpp
          host_code_printer.cpp interface.cpp loop_launcher.cpp loops.cpp part_launcher.cpp plain_launcher.cpp
          refusals.cpp requests.cpp results.cpp sharing.cpp spelling.cpp tidy.cpp versions.cpp
  LINKS percuda_emit percuda_driver)
percuda_embed(percuda_standalone launcher_helpers.hpp launcher_helpers ../prelude/launch_shapes.hpp helpers/grid.cuh
  helpers/reports.cuh helpers/buffer.cuh helpers/call.cuh helpers/ordering.cuh helpers/plain_call.cuh helpers/scans.cuh)
percuda_embed(percuda_standalone list_helpers.hpp list_helpers ../prelude/list.hpp helpers/list_heap.cuh
  helpers/packing.cuh)
