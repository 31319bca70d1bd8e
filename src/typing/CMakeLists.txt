percuda_library(typing
  SOURCES arithmetic.cpp array_table.cpp assign_types.cpp conversions.cpp elements.cpp kind.cpp statements.cpp
          values.cpp variables.cpp writer.cpp
  LINKS percuda_ir)
