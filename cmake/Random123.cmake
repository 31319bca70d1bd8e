# The target percuda_random lets code include src/prelude/random.hpp. PERCUDA_PHILOX is the header that it needs.

find_file(PERCUDA_RANDOM123 Random123/philox.h REQUIRED)
set(PERCUDA_PHILOX ${PROJECT_BINARY_DIR}/random123/random123_philox.hpp)

function(percuda_extract_philox)
  set(recipe ${PROJECT_SOURCE_DIR}/src/prelude/philox.in)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${recipe} ${PERCUDA_RANDOM123})
  execute_process(COMMAND ${CMAKE_C_COMPILER} -E -P -x c -imacros ${PERCUDA_RANDOM123} ${recipe}
                  OUTPUT_VARIABLE code COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCH "namespace pc::.*" code "${code}")
  string(REGEX REPLACE " (if\\(R|PC_FUNCTION|typedef)" "\n\\1" code "${code}")
  # The library's licence goes wherever its code does.
  file(READ ${PERCUDA_RANDOM123} library)
  string(REGEX MATCH "^/\\*[^*]*(\\*+[^*/][^*]*)*\\*/" licence "${library}")
  file(CONFIGURE OUTPUT ${PERCUDA_PHILOX} @ONLY CONTENT "#pragma once\n\n// Philox, from Random123.\n@licence@\n@code@")
endfunction()
percuda_extract_philox()

add_library(percuda_random INTERFACE)
target_include_directories(percuda_random SYSTEM INTERFACE ${PROJECT_BINARY_DIR}/random123)
