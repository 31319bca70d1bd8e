percuda_library(collective
  SOURCES device_code.cpp prefix_sums.cpp sorting.cpp
  LINKS percuda_array percuda_threads)

set(prelude ${PROJECT_SOURCE_DIR}/src/prelude)
percuda_embed(percuda_collective base_text.hpp base_text ${prelude}/base.hpp ${prelude}/half.hpp)
percuda_embed(percuda_collective scan_text.hpp scan_text scan_tree.hpp scan.cuh)
percuda_embed(percuda_collective sort_text.hpp sort_text sort_keys.hpp sort.cuh)
