percuda_test(threads SOURCES threads_test.cpp LINKS percuda_threads)
