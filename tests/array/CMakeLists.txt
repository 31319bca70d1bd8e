percuda_test(array SOURCES array_test.cpp LINKS percuda_array)
