percuda_library(heap
  SOURCES constant_rows.cpp edits.cpp exchange.cpp exchange_rows.cpp hashes.cpp heap.cpp host_calls.cpp items.cpp
          key_table.cpp survey.cpp tables.cpp text_arena.cpp text_counting.cpp text_edits.cpp text_pool.cpp texts.cpp
  LINKS percuda_core percuda_ir percuda_values)
