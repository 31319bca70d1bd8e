percuda_test(mpi SOURCES messages_test.cpp LINKS percuda_runner)

# The Perl module is not built under the sanitizers.
if(NOT (TARGET percuda_mpi AND TARGET percuda_llvm AND TARGET percuda_perl))
  return()
endif()

find_package(Perl REQUIRED)
foreach(engine cpu gpu)
  add_test(NAME mpi/ranks_${engine} COMMAND ${PERL_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/ranks.t
    $<TARGET_FILE:percudac> $<TARGET_FILE:saxpy_sample> ${engine})
  set_tests_properties(mpi/ranks_${engine} PROPERTIES
    ENVIRONMENT PERL5LIB=${PROJECT_BINARY_DIR}/perl/blib/arch
    SKIP_REGULAR_EXPRESSION "1[.][.]0 # SKIP")
endforeach()
set_tests_properties(mpi/ranks_gpu PROPERTIES LABELS gpu)
