find_package(Perl REQUIRED)

# kernel_files_test(NAME option...) runs every kernel file. The runner exits with 77 where it cannot run.
function(kernel_files_test name)
  add_test(NAME kernels.${name}
    COMMAND ${PERL_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/run.pl --percudac $<TARGET_FILE:percudac> ${ARGN})
  set_tests_properties(kernels.${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 900)
endfunction()

# One test for both engines, so that perl runs each file once. Under the sanitizers a compile takes a second, so only
# some folders are compiled; the strangers' subs are interpreted here, and numbers and errors by tests/compiler.
if(NOT TARGET percuda_llvm)
  kernel_files_test(host --engine interp)
elseif(PERCUDA_SANITIZE)
  set(compiled_folders block collective grid reports subs)
  list(TRANSFORM compiled_folders PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
  kernel_files_test(host --engine cpu ${compiled_folders})
  kernel_files_test(strangers --engine interp ${CMAKE_CURRENT_SOURCE_DIR}/strangers)
else()
  kernel_files_test(host --engine interp,cpu)
endif()
kernel_files_test(gpu --engine gpu)
set_tests_properties(kernels.gpu PROPERTIES LABELS gpu)

# The loops of these files are too short to run in parallel unless they are made to.
set(loop_folders ${CMAKE_CURRENT_SOURCE_DIR}/loops ${CMAKE_CURRENT_SOURCE_DIR}/nests ${CMAKE_CURRENT_SOURCE_DIR}/parallel)
kernel_files_test(explain --explain ${loop_folders} ${CMAKE_CURRENT_SOURCE_DIR}/reports)
kernel_files_test(gpu_loops --engine gpu ${loop_folders})
set_tests_properties(kernels.gpu_loops PROPERTIES LABELS gpu ENVIRONMENT PERCUDA_ALWAYS_PARALLEL=1)
if(TARGET percuda_llvm)
  if(PERCUDA_SANITIZE)
    list(SUBLIST loop_folders 0 1 loop_folders)
  else()
    kernel_files_test(cpu_as_gpu --engine cpu ${CMAKE_CURRENT_SOURCE_DIR}/nests)
    set_tests_properties(kernels.cpu_as_gpu PROPERTIES ENVIRONMENT PERCUDA_ALWAYS_PARALLEL=as-gpu)
  endif()
  kernel_files_test(cpu_loops --engine cpu ${loop_folders})
  set_tests_properties(kernels.cpu_loops PROPERTIES ENVIRONMENT PERCUDA_ALWAYS_PARALLEL=1)
endif()

# PoCL takes a second or more for each kernel, so these are a sample of each kind. Its own leaks are many.
if(TARGET percuda_llvm AND NOT PERCUDA_SANITIZE)
  set(opencl_files block/fail_skipped block/linear_textures block/short_warp collective/extremes
    collective/fail_bin_overflows collective/ordered_sums grid/printing grid/random_numbers grid/shared_wide_counts
    errors/fail_before_endless_cell grid/strings loops/counters loops/time_steps nests/product tiled/patches_five_points tiled/tiles_distances)
  list(TRANSFORM opencl_files REPLACE ".+" "${CMAKE_CURRENT_SOURCE_DIR}/\\0.pl")
  kernel_files_test(opencl --engine opencl ${opencl_files})
  set_tests_properties(kernels.opencl PROPERTIES ENVIRONMENT PERCUDA_ALWAYS_PARALLEL=1)
endif()

# The sanitizers would see nothing new in these, whose time is spent in perl, LLVM and NVRTC.
if(NOT PERCUDA_SANITIZE)
  if(TARGET percuda_perl)
    # The module reads perl's ops, so this holds that reader to the same results, errors and verdicts as the parser.
    kernel_files_test(module --module --engine interp)
    set_tests_properties(kernels.module PROPERTIES ENVIRONMENT PERL5LIB=${PROJECT_BINARY_DIR}/perl/blib/arch)
  endif()
  add_test(NAME kernels.reference_table
    COMMAND ${PERL_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/reference_table.pl --percudac $<TARGET_FILE:percudac>)
  kernel_files_test(nvrtc --compile)
  # These folders hold the code that runs in SIMD lanes.
  if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
    kernel_files_test(cpu_baseline --engine cpu ${CMAKE_CURRENT_SOURCE_DIR}/grid ${CMAKE_CURRENT_SOURCE_DIR}/numbers)
    set_tests_properties(kernels.cpu_baseline PROPERTIES ENVIRONMENT PERCUDA_CPU=x86-64)
  endif()
endif()
