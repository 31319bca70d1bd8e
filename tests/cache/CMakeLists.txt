percuda_test(cache SOURCES cache_test.cpp LINKS percuda_cache)
