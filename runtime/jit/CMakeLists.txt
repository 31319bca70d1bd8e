percuda_library(jit
  SOURCES jit.cpp linker.cpp module_file.cpp opencl_entry.cpp relocation.cpp target.cpp
  LINKS percuda_cache percuda_threads ${CMAKE_DL_LIBS})

file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
file(RELATIVE_PATH lib_to_bin ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_BINDIR})
target_compile_definitions(percuda_jit PRIVATE PERCUDA_BIN_TO_LIB="${bin_to_lib}" PERCUDA_LIB_TO_BIN="${lib_to_bin}")

add_subdirectory(llvm)
if(TARGET percuda_llvm)
  add_dependencies(percuda_jit percuda_llvm)
endif()
