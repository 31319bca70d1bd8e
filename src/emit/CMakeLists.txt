percuda_library(emit
  SOURCES c_expressions.cpp c_printer.cpp cuda.cpp declarations.cpp identifiers.cpp
  LINKS percuda_passes)
percuda_embed(percuda_emit prelude_text.hpp prelude_text
  ../prelude/base.hpp ../prelude/half.hpp ../prelude/numbers.hpp ../prelude/fault.hpp ../prelude/device.cuh)
