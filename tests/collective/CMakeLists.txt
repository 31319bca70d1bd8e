percuda_test(collective GPU SOURCES primitives_test.cpp LINKS percuda_collective)
