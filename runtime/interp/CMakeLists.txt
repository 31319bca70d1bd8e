percuda_library(interp
  SOURCES blocks.cpp expressions.cpp interpret.cpp intrinsics.cpp machine.cpp resumable.cpp subs.cpp textures.cpp
          thread_watch.cpp
  LINKS percuda_engine percuda_heap percuda_random)
