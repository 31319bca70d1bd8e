percuda_test(percudac GPU
  SOURCES fixtures.cpp
          data_files_test.cpp files_test.cpp image_test.cpp npy_test.cpp table_test.cpp value_test.cpp
          difference_test.cpp command_line_test.cpp compare_test.cpp compile_test.cpp
          perl_engine_test.cpp plain_test.cpp project_test.cpp run_test.cpp
          cuda_file_test.cpp standalone_test.cpp faults_test.cpp status_line_test.cpp
  LINKS percuda_percudac_commands)
add_dependencies(percudac_test percudac)
target_compile_definitions(percudac_test PRIVATE PERCUDA_SOURCE_FOLDER="${PROJECT_SOURCE_DIR}")
