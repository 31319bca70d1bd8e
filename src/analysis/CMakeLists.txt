percuda_library(analysis SOURCES bounds.cpp interval_arithmetic.cpp races.cpp sharing.cpp work.cpp LINKS percuda_ir)
