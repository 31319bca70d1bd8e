percuda_library(analysis
  SOURCES bounds.cpp divergence.cpp interval_arithmetic.cpp invariants.cpp liveness.cpp races.cpp
          repeatable.cpp reuse.cpp sharing.cpp uses.cpp work.cpp
  LINKS percuda_ir)
