percuda_library(collective
  SOURCES device_code.cpp ordered_folds.cpp ordered_sums.cpp prefix_sums.cpp sorting.cpp
  LINKS percuda_array percuda_threads)

set(prelude ${PROJECT_SOURCE_DIR}/src/prelude)
percuda_embed(percuda_collective base_text.hpp base_text ${prelude}/base.hpp ${prelude}/half.hpp)
percuda_embed(percuda_collective scan_text.hpp scan_text scan_tree.hpp scan.cuh)
percuda_embed(percuda_collective sort_text.hpp sort_text sort_keys.hpp sort.cuh)
percuda_embed(percuda_collective ordered_text.hpp ordered_text ${prelude}/tree.hpp ${prelude}/grid_barrier.cuh
              ${prelude}/ordered_sum.hpp ${prelude}/ordered_sum.cuh)
percuda_embed(percuda_collective ordered_sum_text.hpp ordered_sum_text ordered_sum_kernel.cuh)
percuda_embed(percuda_collective segmented_fold_text.hpp segmented_fold_text segments.hpp segmented_fold.cuh)
