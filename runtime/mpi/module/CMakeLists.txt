# libpercuda_mpi.so: all that touches MPI, apart so that the rest builds and runs without it.

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI 3 QUIET COMPONENTS CXX)
if(NOT MPI_CXX_FOUND)
  message(STATUS "PerCUDA will run on one rank only: MPI was not found")
  return()
endif()

# A module takes no sanitizer, whose runtime only the program has.
set_directory_properties(PROPERTIES COMPILE_OPTIONS "" LINK_OPTIONS "")

add_library(percuda_mpi MODULE world.cpp)
target_link_libraries(percuda_mpi PRIVATE percuda_settings MPI::MPI_CXX)
target_link_options(percuda_mpi PRIVATE LINKER:--no-undefined LINKER:--as-needed)
set_target_properties(percuda_mpi PROPERTIES
  INSTALL_RPATH_USE_LINK_PATH ON
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
install(TARGETS percuda_mpi DESTINATION ${CMAKE_INSTALL_LIBDIR})
