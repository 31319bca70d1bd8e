percuda_test(opencl SOURCES device_test.cpp translation_test.cpp LINKS percuda_trial percuda_runner)
