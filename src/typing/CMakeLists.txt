percuda_library(typing
  SOURCES aliases.cpp arithmetic.cpp array_table.cpp assign_types.cpp blocks.cpp memory_kinds.cpp
          boxes.cpp conversions.cpp edits.cpp elements.cpp kind.cpp
          list_table.cpp lists.cpp statements.cpp strings.cpp subs.cpp values.cpp variables.cpp writer.cpp
  LINKS percuda_ir)
