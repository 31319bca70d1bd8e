find_package(Perl REQUIRED)

# kernel_files_test(NAME option...) runs every kernel file. The runner exits with 77 where it cannot run.
function(kernel_files_test name)
  add_test(NAME kernels.${name}
    COMMAND ${PERL_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/run.pl --percudac $<TARGET_FILE:percudac> ${ARGN})
  set_tests_properties(kernels.${name} PROPERTIES SKIP_RETURN_CODE 77)
endfunction()

kernel_files_test(interp --engine interp)
kernel_files_test(cpu --engine cpu)
kernel_files_test(gpu --engine gpu)
set_tests_properties(kernels.gpu PROPERTIES LABELS gpu)

# These spend their time in LLVM and NVRTC, which the sanitizers do not see into.
if(NOT PERCUDA_SANITIZE)
  kernel_files_test(nvrtc --compile)
  if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
    kernel_files_test(cpu_baseline --engine cpu)
    set_tests_properties(kernels.cpu_baseline PROPERTIES ENVIRONMENT PERCUDA_CPU=x86-64)
  endif()
endif()
