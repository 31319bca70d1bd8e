find_package(Perl REQUIRED)
add_test(NAME layers/includes COMMAND ${PERL_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/includes.t)
