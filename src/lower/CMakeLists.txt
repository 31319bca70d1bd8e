percuda_library(lower
  SOURCES assignments.cpp builder.cpp calls.cpp changes.cpp expressions.cpp file_names.cpp host_names.cpp library.cpp
          list_functions.cpp lists.cpp lower.cpp parameters.cpp scopes.cpp shapes.cpp statements.cpp
  LINKS percuda_core percuda_syntax)
percuda_embed(percuda_lower library_text.hpp library_text library.pl)
