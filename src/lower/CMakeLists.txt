percuda_library(lower
  SOURCES aliases.cpp arguments.cpp array_functions.cpp assignments.cpp blocks.cpp builder.cpp byte_edits.cpp calls.cpp
          cells.cpp changes.cpp choose_kernel.cpp closure_values.cpp constructors.cpp containers.cpp
          exceptions.cpp expressions.cpp file_names.cpp frames.cpp host_calls.cpp host_names.cpp host_text.cpp iteration.cpp
          library.cpp list_assignments.cpp list_functions.cpp lists.cpp load_time.cpp locals.cpp lower.cpp
          messages.cpp missing.cpp moves.cpp names.cpp ndarrays.cpp new_objects.cpp new_strings.cpp objects.cpp
          outer_values.cpp overloads.cpp parameters.cpp patterns.cpp piece_lists.cpp
          project.cpp random.cpp reference_text.cpp refusals.cpp results.cpp shapes.cpp stand_ins.cpp
          state.cpp statements.cpp strings.cpp subs.cpp tables.cpp ties.cpp unwinding.cpp variables.cpp
  LINKS percuda_core percuda_syntax)
percuda_embed(percuda_lower library_text.hpp library_text library.pl)
