# The targets of an installation by Makefile.PL, which has everything in this folder.
if(NOT TARGET PerCUDA::percuda)
  add_library(PerCUDA::percuda SHARED IMPORTED)
  set_target_properties(PerCUDA::percuda PROPERTIES
    IMPORTED_LOCATION ${CMAKE_CURRENT_LIST_DIR}/libpercuda.so.0
    INTERFACE_INCLUDE_DIRECTORIES ${CMAKE_CURRENT_LIST_DIR}/include)

  add_executable(PerCUDA::percudac IMPORTED)
  set_target_properties(PerCUDA::percudac PROPERTIES IMPORTED_LOCATION ${CMAKE_CURRENT_LIST_DIR}/percudac)
endif()
