find_package(CLI11 2.1 REQUIRED)

percuda_library(percudac_commands
  SOURCES arguments.cpp bench_command.cpp command_line.cpp compare_command.cpp compile_command.cpp
          comparison.cpp cuda_file.cpp devices_command.cpp difference.cpp difference_picture.cpp engines.cpp
          explain_command.cpp fatbin.cpp kernel_file.cpp performance_text.cpp perl_data.cpp project.cpp record.cpp
          report.cpp results.cpp run_command.cpp saves.cpp status_line.cpp timing.cpp tolerance.cpp tune_command.cpp
          perl/module_calls.cpp perl/perl_engine.cpp perl/perl_process.cpp perl/wire.cpp
  LINKS percuda_handwritten percuda_data percuda_report)

# percudac carries the Perl of its perl engine, so that it needs no file beside it.
set(module ${PROJECT_SOURCE_DIR}/runtime/perl/lib/PerCUDA)
percuda_embed(percuda_percudac_commands perl/call_script.hpp call_script perl/call.pl)
percuda_embed(percuda_percudac_commands perl/timing_script.hpp timing_script perl/time_calls.pl)
percuda_embed(percuda_percudac_commands perl/wire_module.hpp wire_module perl/Wire.pm)
percuda_embed(percuda_percudac_commands perl/stand_in_module.hpp stand_in_module perl/PerCUDA.pm)
percuda_embed(percuda_percudac_commands perl/reference_module.hpp reference_module ${module}/Reference.pm)
percuda_embed(percuda_percudac_commands perl/typed_row_module.hpp typed_row_module ${module}/TypedRow.pm)

target_link_libraries(percuda_percudac_commands PRIVATE CLI11::CLI11 percuda_cuda)
target_include_directories(percuda_percudac_commands SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
set_source_files_properties(command_line.cpp PROPERTIES COMPILE_DEFINITIONS PERCUDA_VERSION="${PROJECT_VERSION}")

target_link_libraries(percuda_percudac_commands PUBLIC percuda_runner)
add_executable(percudac main.cpp)
target_link_libraries(percudac PRIVATE percuda_percudac_commands)
