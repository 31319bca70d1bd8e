find_package(TBB 2021.6 REQUIRED)
find_package(Threads REQUIRED)

percuda_library(threads SOURCES count.cpp threads.cpp workers.cpp LINKS percuda_support Threads::Threads)
target_link_libraries(percuda_threads PRIVATE TBB::tbb)
# Workers may still be on their way out of our code when a program calls dlclose.
target_link_options(percuda_threads INTERFACE LINKER:-z,nodelete)

# ThreadSanitizer cannot see how libtbb orders what oneTBB's headers do. Only an empty task crosses there.
set_source_files_properties(workers.cpp PROPERTIES COMPILE_OPTIONS -fno-sanitize=thread)
