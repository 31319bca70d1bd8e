add_library(percuda_schedule_trials OBJECT each_schedule.cpp ../compiler/trial.cpp)
target_link_libraries(percuda_schedule_trials PUBLIC percuda_data percuda_runner GTest::gtest)
target_compile_definitions(percuda_schedule_trials PUBLIC PERCUDA_TESTS_FOLDER="${PROJECT_SOURCE_DIR}/tests")
target_compile_options(percuda_schedule_trials PRIVATE -O0)

percuda_test(schedule SOURCES choice_test.cpp simulated_test.cpp simulator.cpp skeleton_test.cpp
             LINKS percuda_schedule_trials)
percuda_embed(schedule_test simulator_prelude.hpp simulator_prelude simulator.inc)
percuda_test(schedule_gpu GPU SOURCES real_gpu_test.cpp LINKS percuda_schedule_trials)
