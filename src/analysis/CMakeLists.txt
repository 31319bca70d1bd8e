percuda_library(analysis
  SOURCES bounds.cpp counted_loop.cpp dependents.cpp polynomial.cpp references.cpp symbolic.cpp
          divergence.cpp interval_arithmetic.cpp inner_loops.cpp invariants.cpp liveness.cpp merges.cpp races.cpp
          repeatable.cpp reuse.cpp rounding.cpp sharing.cpp uses.cpp work.cpp
  LINKS percuda_ir)
