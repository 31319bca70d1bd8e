# An offload's parts are run as the runner runs any grid kernel, so the two are one library.
target_sources(percuda_runner PRIVATE appraisal.cpp attempt.cpp backlog.cpp buffers.cpp compiled_offloads.cpp
  image.cpp launcher.cpp offload_call.cpp packing.cpp resident_lists.cpp sorting.cpp views.cpp)
