# The examples use every front and the cpu engine. The sanitizers see those in other tests.
if(NOT TARGET percuda_perl OR NOT TARGET percuda_llvm OR PERCUDA_SANITIZE)
  return()
endif()

find_package(Perl REQUIRED)
set(blib ${PROJECT_BINARY_DIR}/perl/blib)
add_test(NAME manual/examples
  COMMAND ${PERL_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/examples.t ${PROJECT_BINARY_DIR} ${CMAKE_CXX_COMPILER})
set_tests_properties(manual/examples PROPERTIES LABELS gpu ENVIRONMENT PERL5LIB=${blib}/lib:${blib}/arch)
