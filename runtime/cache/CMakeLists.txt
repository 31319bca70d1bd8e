find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED DOC "The folder of xxhash.h (Debian: libxxhash-dev)")

percuda_library(cache SOURCES cache.cpp LINKS fmt::fmt)
target_include_directories(percuda_cache SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
