# The Perl module, laid out in the build folder as `perl -Mblib=BUILD/perl` and `prove -b` expect it.
# Makefile.PL builds the same sources for installation.

# A perl that was built without the sanitizers cannot load a library that has them.
if(PERCUDA_SANITIZE)
  return()
endif()

find_package(Perl 5.36)
if(PERL_FOUND)
  execute_process(
    COMMAND ${PERL_EXECUTABLE} -MConfig -e
            [[print join ';', @Config{qw(archlibexp dlext)}, grep /^-[Df]/, split ' ', $Config{ccflags}]]
    OUTPUT_VARIABLE perl_flags)
  list(POP_FRONT perl_flags perl_arch perl_extension)
endif()
if(NOT EXISTS "${perl_arch}/CORE/perl.h")
  message(STATUS "The Perl module is not built: it needs perl 5.36 with its headers")
  return()
endif()

set(blib ${PROJECT_BINARY_DIR}/perl/blib)

add_custom_command(OUTPUT PerCUDA.cpp DEPENDS PerCUDA.xs VERBATIM
  COMMAND ${PERL_EXECUTABLE} -MExtUtils::ParseXS=process_file -e "process_file(filename => shift, output => shift)"
          ${CMAKE_CURRENT_SOURCE_DIR}/PerCUDA.xs PerCUDA.cpp)

# XSLoader is quick only if PerCUDA.pm is in the same folder as auto/.
file(GLOB_RECURSE modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/lib lib/*.pm)
foreach(module IN LISTS modules)
  configure_file(lib/${module} ${blib}/arch/${module} COPYONLY)
endforeach()
foreach(manual PerCUDA.pod PerCUDA/Auto.pod PerCUDA/CUDA.pod PerCUDA/Minimal.pod)
  configure_file(lib/${manual} ${blib}/lib/${manual} COPYONLY)
endforeach()

add_library(percuda_perl_settings INTERFACE)
target_link_libraries(percuda_perl_settings INTERFACE percuda_settings percuda)
target_include_directories(percuda_perl_settings SYSTEM INTERFACE ${perl_arch}/CORE)
# Each callback takes the interpreter, needed or not.
target_compile_options(percuda_perl_settings INTERFACE ${perl_flags} -Wno-unused-parameter)

# Generated code, which clang-tidy is not to see.
add_library(percuda_xs OBJECT ${CMAKE_CURRENT_BINARY_DIR}/PerCUDA.cpp)
target_link_libraries(percuda_xs PRIVATE percuda_perl_settings)
target_compile_options(percuda_xs PRIVATE $<$<CXX_COMPILER_ID:Clang>:-Wno-duplicate-decl-specifier>)
set_target_properties(percuda_xs PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

file(GLOB glue CONFIGURE_DEPENDS glue/*.cpp inplace/*.cpp reader/*.cpp)
add_library(percuda_perl MODULE ${glue})
target_link_libraries(percuda_perl PRIVATE percuda_perl_settings percuda_xs)
set_target_properties(percuda_perl PROPERTIES
  OUTPUT_NAME PerCUDA
  PREFIX ""
  SUFFIX .${perl_extension}
  LIBRARY_OUTPUT_DIRECTORY ${blib}/arch/auto/PerCUDA)
