percuda_library(emit
  SOURCES c_expressions.cpp c_printer.cpp cpu.cpp cpu_printer.cpp cuda.cpp cuda_printer.cpp declarations.cpp
          extra_prelude.cpp function_printer.cpp host_printer.cpp gang_printer.cpp identifiers.cpp lane_expressions.cpp
          block_printer.cpp cuda_strength.cpp patch_printer.cpp skeleton_printer.cpp
          collective_printer.cpp cpu_folds.cpp cpu_blocks.cpp cuda_blocks.cpp plain_listing.cpp
          phase_printer.cpp product_printer.cpp serial_printer.cpp window_printer.cpp
          c_text.cpp unused_locals.cpp used_prelude.cpp
  LINKS percuda_schedule)

set(prelude base.hpp half.hpp numbers.hpp array.hpp fault.hpp)
list(TRANSFORM prelude PREPEND ../prelude/)
percuda_embed(percuda_emit cuda_prelude.hpp cuda_prelude ${prelude} ../prelude/device.cuh)
percuda_embed(percuda_emit patches_prelude.hpp patches_prelude ../prelude/patches.cuh)
percuda_embed(percuda_emit tiles_prelude.hpp tiles_prelude ../prelude/tiles.cuh)
percuda_embed(percuda_emit cpu_prelude.hpp cpu_prelude ${prelude} ../prelude/task.hpp ../prelude/cpu.inc)
percuda_embed(percuda_emit panels_prelude.hpp panels_prelude ../prelude/panels.inc)
percuda_embed(percuda_emit serial_prelude.hpp serial_prelude ../prelude/serial.inc)
percuda_embed(percuda_emit random_prelude.hpp random_prelude ${PERCUDA_PHILOX} ../prelude/random.hpp)
percuda_embed(percuda_emit drand48_prelude.hpp drand48_prelude ../prelude/drand48.hpp)
percuda_embed(percuda_emit cursor_prelude.hpp cursor_prelude ../prelude/drand48.inc)
percuda_embed(percuda_emit boxed_prelude.hpp boxed_prelude ../prelude/boxed.hpp)
percuda_embed(percuda_emit tower_prelude.hpp tower_prelude ../prelude/tower.hpp)
percuda_embed(percuda_emit text_prelude.hpp text_prelude ../prelude/text.hpp)
percuda_embed(percuda_emit host_prelude.hpp host_prelude ../prelude/list.hpp ../prelude/offload.hpp ../prelude/host.inc)
percuda_embed(percuda_emit collective_prelude.hpp collective_prelude ../prelude/tree.hpp ../prelude/grid_barrier.cuh
              ../prelude/collective.cuh)
percuda_embed(percuda_emit ordered_prelude.hpp ordered_prelude ../prelude/ordered_sum.hpp ../prelude/ordered_sum.cuh)
percuda_embed(percuda_emit cpu_block_prelude.hpp cpu_block_prelude ../prelude/warp.hpp ../prelude/block.hpp)
percuda_embed(percuda_emit cuda_block_prelude.hpp cuda_block_prelude ../prelude/warp.hpp ../prelude/block.cuh)
percuda_embed(percuda_emit texture_prelude.hpp texture_prelude ../prelude/texture.hpp)
percuda_embed(percuda_emit images_prelude.hpp images_prelude ../prelude/texture.hpp ../prelude/images.cuh)
percuda_embed(percuda_emit constants_prelude.hpp constants_prelude ../prelude/constants.cuh)
