if(NOT TARGET percuda_perl)
  return()
endif()

find_package(Perl REQUIRED)

function(random_programs_test name)
  add_test(NAME random.${name}
    COMMAND ${PERL_EXECUTABLE} -I${PROJECT_BINARY_DIR}/perl/blib/arch ${CMAKE_CURRENT_SOURCE_DIR}/run.pl
            ${ARGN})
endfunction()

add_test(NAME random.in_place
  COMMAND ${PERL_EXECUTABLE} -I${PROJECT_BINARY_DIR}/perl/blib/arch ${CMAKE_CURRENT_SOURCE_DIR}/in_place.pl 1 200)
random_programs_test(interp --engine interp --count 300)
random_programs_test(data --data --engine interp --count 30)
if(TARGET percuda_llvm)
  random_programs_test(cpu --engine cpu --count 10)
  random_programs_test(data_on_cpu --data --engine cpu --count 3)
  random_programs_test(nests --nests --engine cpu --count 20)
endif()
