# A share is run as the runner runs any grid kernel, so the two are one library.
target_sources(percuda_runner PRIVATE changes.cpp contribution.cpp dealing.cpp descent.cpp distributed_grid.cpp job.cpp leader.cpp
  ledger.cpp outcome.cpp server.cpp)

add_subdirectory(module)
if(TARGET percuda_mpi)
  add_dependencies(percuda_runner percuda_mpi)
endif()
