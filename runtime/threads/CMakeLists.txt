find_package(Threads REQUIRED)

percuda_library(threads
  SOURCES abandonable.cpp count.cpp fork_safe.cpp stack.cpp threads.cpp workers.cpp
  LINKS percuda_support Threads::Threads)
# Workers are still asleep in our code when a program calls dlclose.
target_link_options(percuda_threads INTERFACE LINKER:-z,nodelete)
