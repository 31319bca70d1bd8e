add_subdirectory(data)

find_package(CLI11 2.1 REQUIRED)

set(perl_files perl/call.pl perl/PerCUDA.pm perl/PerCUDA/TypedRow.pm)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${perl_files})
file(READ perl/call.pl call_pl)
file(READ perl/PerCUDA.pm PerCUDA_pm)
file(READ perl/PerCUDA/TypedRow.pm TypedRow_pm)
configure_file(perl/perl_program.hpp.in perl/perl_program.hpp @ONLY)

percuda_library(percudac_commands
  SOURCES arguments.cpp bench_command.cpp command_line.cpp compare_command.cpp compile_command.cpp
          devices_command.cpp difference.cpp engines.cpp kernel_file.cpp report.cpp run_command.cpp
          perl/perl_engine.cpp perl/perl_process.cpp
  LINKS percuda_percudac_data)
target_link_libraries(percuda_percudac_commands PRIVATE CLI11::CLI11 percuda_cuda)
target_include_directories(percuda_percudac_commands PRIVATE ${PROJECT_BINARY_DIR})
set_source_files_properties(command_line.cpp PROPERTIES COMPILE_DEFINITIONS PERCUDA_VERSION="${PROJECT_VERSION}")

target_link_libraries(percuda_percudac_commands PUBLIC percuda_runner)
add_executable(percudac main.cpp)
target_link_libraries(percudac PRIVATE percuda_percudac_commands)
