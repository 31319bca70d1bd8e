percuda_library(heap
  SOURCES edits.cpp exchange.cpp heap.cpp items.cpp survey.cpp tables.cpp text_pool.cpp
  LINKS percuda_core percuda_ir percuda_values)
