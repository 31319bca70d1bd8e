# One test for each file, on the engine in PERCUDA_ENGINE. Those of grid kernels run on the perl engine too,
# and all of them on cpu.

if(NOT TARGET percuda_perl)
  return()
endif()

find_package(Perl REQUIRED)
find_program(PROVE_EXECUTABLE prove REQUIRED)
set(blib ${PROJECT_BINARY_DIR}/perl/blib)
set(prove ${PERL_EXECUTABLE} ${PROVE_EXECUTABLE} -I${blib}/lib -I${blib}/arch)

file(GLOB tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.t)
foreach(test IN LISTS tests)
  add_test(NAME perl/${test} COMMAND ${prove} ${test} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
endforeach()
set_tests_properties(perl/cuda.t PROPERTIES ENVIRONMENT PERCUDA_TEST_FAKE_DRIVER=${PROJECT_BINARY_DIR}/tests/libfake_cuda_driver.so)

add_test(NAME perl/perl_engine COMMAND ${prove} kernels.t names.t nested.t pdl.t runner.t typed.t
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(perl/perl_engine PROPERTIES ENVIRONMENT PERCUDA_ENGINE=perl)

if(TARGET percuda_llvm)
  add_test(NAME perl/cpu_engine COMMAND ${prove} ${tests} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(perl/cpu_engine PROPERTIES ENVIRONMENT PERCUDA_ENGINE=cpu)
endif()
