# Fails unless LIBRARY exports the functions that HEADER and PRIVATE_HEADER declare, and nothing else.

execute_process(COMMAND ${NM} --dynamic --defined-only ${LIBRARY} OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
# An absolute symbol (A) is the name of a symbol version.
string(REGEX MATCHALL " [B-Za-z] [^@\n]+" exported "${symbols}")
list(TRANSFORM exported REPLACE "^ . " "")

file(READ ${HEADER} header)
file(READ ${PRIVATE_HEADER} private_header)
string(REGEX MATCHALL "\nPERCUDA_API [^(]+" declared "${header}${private_header}")
list(TRANSFORM declared REPLACE "^.*[ *\n]" "")

set(missing ${declared})
list(REMOVE_ITEM missing ${exported})
list(REMOVE_ITEM exported ${declared})
if(missing OR exported OR NOT declared)
  message(FATAL_ERROR "Declared but not exported: ${missing}\nExported but not declared: ${exported}")
endif()
