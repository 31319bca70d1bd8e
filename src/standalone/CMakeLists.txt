percuda_library(standalone SOURCES interface.cpp launcher.cpp LINKS percuda_emit percuda_kernel)
percuda_embed(percuda_standalone launcher_prelude.hpp launcher_prelude ../prelude/launcher.cuh)
