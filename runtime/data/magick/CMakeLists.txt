# libpercuda_pictures.so: all that touches GraphicsMagick, apart so that only a run with a picture pays to load it.

find_package(PkgConfig QUIET)
if(PKG_CONFIG_FOUND)
  pkg_check_modules(PERCUDA_MAGICK QUIET IMPORTED_TARGET GraphicsMagick>=1.3.34 libtiff-4 zlib)
endif()
if(NOT PERCUDA_MAGICK_FOUND)
  message(WARNING "PerCUDA will not read or save pictures: GraphicsMagick and libtiff were not found")
  return()
endif()

# A module takes no sanitizer, whose runtime only the program has.
set_directory_properties(PROPERTIES COMPILE_OPTIONS "" LINK_OPTIONS "")

add_library(percuda_pictures MODULE codec.cpp declared.cpp)
target_link_libraries(percuda_pictures PRIVATE percuda_settings PkgConfig::PERCUDA_MAGICK)
target_link_options(percuda_pictures PRIVATE LINKER:--no-undefined)
set_target_properties(percuda_pictures PROPERTIES
  INSTALL_RPATH_USE_LINK_PATH ON
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
install(TARGETS percuda_pictures DESTINATION ${CMAKE_INSTALL_LIBDIR})
