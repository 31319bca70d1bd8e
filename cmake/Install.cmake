# What `cmake --install` puts in place: percudac, the manual, and libpercuda with its headers, a CMake package and a
# pkg-config file. The installed tree may be moved.

include(CMakePackageConfigHelpers)

install(TARGETS percudac EXPORT PerCUDA)
install(TARGETS percuda EXPORT PerCUDA INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
if(TARGET percuda_llvm)
  install(TARGETS percuda_llvm DESTINATION ${CMAKE_INSTALL_LIBDIR})
endif()
install(DIRECTORY runtime/include/ TYPE INCLUDE)

# The manual keeps the layout of the checkout, so that its links hold.
install(FILES Changes LICENSE README.md TYPE DOC)
install(DIRECTORY docs samples TYPE DOC)
install(DIRECTORY runtime/perl/lib DESTINATION ${CMAKE_INSTALL_DOCDIR}/runtime/perl FILES_MATCHING PATTERN *.pod)

find_package(Perl 5.36 QUIET)
if(PERL_FOUND)
  set(man_sources ${CMAKE_CURRENT_LIST_DIR}/man_page.pl ${PROJECT_SOURCE_DIR}/docs/command-line.md)
  add_custom_command(OUTPUT percudac.1 DEPENDS ${man_sources} VERBATIM
    COMMAND ${PERL_EXECUTABLE} ${man_sources} ${PROJECT_VERSION} ${CMAKE_INSTALL_DOCDIR} percudac.1)
  add_custom_target(man_page ALL DEPENDS percudac.1)
  install(FILES ${PROJECT_BINARY_DIR}/percudac.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 OPTIONAL)
endif()

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/PerCUDA)
install(EXPORT PerCUDA NAMESPACE PerCUDA:: FILE PerCUDATargets.cmake DESTINATION ${package_folder})
install(FILES cmake/PerCUDAConfig.cmake cmake/PerCUDAKernels.cmake DESTINATION ${package_folder})
write_basic_package_version_file(PerCUDAConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/PerCUDAConfigVersion.cmake DESTINATION ${package_folder})

# A project that takes this one by add_subdirectory gets the same.
add_executable(PerCUDA::percudac ALIAS percudac)
include(cmake/PerCUDAKernels.cmake)

file(RELATIVE_PATH pkgconfig_to_include ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/percuda.pc.in percuda.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/percuda.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

# Everything but the tests.
add_custom_target(product)
foreach(part percudac percuda percuda_perl man_page)
  if(TARGET ${part})
    add_dependencies(product ${part})
  endif()
endforeach()
