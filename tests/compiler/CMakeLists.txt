percuda_library(trial SOURCES trial.cpp LINKS percuda_data percuda_runner)
target_compile_options(percuda_trial PRIVATE -O0)

percuda_test(compiler
  SOURCES cpu_loops_test.cpp cpu_test.cpp emit_test.cpp half_test.cpp intervals_test.cpp ir_test.cpp kernel_files_test.cpp
          launches_test.cpp limits_test.cpp lowering_test.cpp options_test.cpp passes_test.cpp races_test.cpp runner_test.cpp
          blocks_test.cpp format_test.cpp heap_test.cpp loops_test.cpp nests_test.cpp random_test.cpp trimming_test.cpp versions_test.cpp
  LINKS percuda_random percuda_trial)
target_compile_definitions(percuda_trial PUBLIC PERCUDA_TESTS_FOLDER="${PROJECT_SOURCE_DIR}/tests")

find_program(PERCUDA_NVCC nvcc)
target_compile_definitions(compiler_test PRIVATE PERCUDA_NVCC="$<$<BOOL:${PERCUDA_NVCC}>:${PERCUDA_NVCC}>")
