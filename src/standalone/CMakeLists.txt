percuda_library(standalone SOURCES dispatch.cpp files.cpp guards.cpp interface.cpp versions.cpp
  LINKS percuda_emit percuda_driver)
percuda_embed(percuda_standalone launcher_prelude.hpp launcher_prelude
  ../prelude/launch_shapes.hpp ../prelude/launcher.cuh)
