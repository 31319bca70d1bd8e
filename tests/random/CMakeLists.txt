if(NOT TARGET percuda_perl)
  return()
endif()

find_package(Perl REQUIRED)

function(random_programs_test engine count)
  add_test(NAME random.${engine}
    COMMAND ${PERL_EXECUTABLE} -I${PROJECT_BINARY_DIR}/perl/blib/arch ${CMAKE_CURRENT_SOURCE_DIR}/run.pl
            --engine ${engine} --count ${count})
endfunction()

random_programs_test(interp 300)
if(TARGET percuda_llvm)
  random_programs_test(cpu 10)
endif()
