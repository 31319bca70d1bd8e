percuda_library(specialise
  SOURCES aliases.cpp arithmetic.cpp array_table.cpp blocks.cpp boxed_arithmetic.cpp boxes.cpp cells.cpp
          coercions.cpp conversions.cpp edits.cpp effects.cpp elements.cpp guards.cpp inputs.cpp kind.cpp
          list_table.cpp lists.cpp loops.cpp memory_kinds.cpp messages.cpp new_strings.cpp records.cpp representations.cpp
          specialise.cpp statements.cpp strings.cpp subs.cpp text_operators.cpp values.cpp variables.cpp widening.cpp writer.cpp
  LINKS percuda_core percuda_ir)
