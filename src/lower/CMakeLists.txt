percuda_library(lower
  SOURCES aliases.cpp cells.cpp closure_values.cpp exceptions.cpp locals.cpp unwinding.cpp
          arguments.cpp array_functions.cpp assignments.cpp blocks.cpp builder.cpp calls.cpp changes.cpp
          choose_kernel.cpp constructors.cpp load_time.cpp outer_values.cpp project.cpp reference_text.cpp
          containers.cpp expressions.cpp file_names.cpp host_names.cpp host_text.cpp library.cpp list_assignments.cpp list_functions.cpp
          lists.cpp lower.cpp messages.cpp missing.cpp moves.cpp names.cpp
          parameters.cpp pieces.cpp refusals.cpp results.cpp scopes.cpp
          shapes.cpp stand_ins.cpp state.cpp statements.cpp strings.cpp subs.cpp tables.cpp
  LINKS percuda_core percuda_syntax)
percuda_embed(percuda_lower library_text.hpp library_text library.pl)
