add_subdirectory(support)
add_subdirectory(standalone)
add_subdirectory(percudac)

# The stages of the compiler take milliseconds either way, and -O1 builds them in two thirds of the time. There GCC
# takes the unused members of each std::variant for uninitialised.
add_compile_options($<$<CONFIG:Release>:-O1> $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
add_subdirectory(syntax)
add_subdirectory(core)
add_subdirectory(lower)
add_subdirectory(ir)
add_subdirectory(specialise)
add_subdirectory(analysis)
add_subdirectory(passes)
add_subdirectory(parallel)
add_subdirectory(schedule)
add_subdirectory(emit)
add_subdirectory(driver)
