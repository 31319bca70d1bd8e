percuda_library(gpu
  SOURCES collective_kernel.cpp fault_channel.cpp gpu_kernel.cpp launch_queue.cpp launches.cpp least_times.cpp
          print_log.cpp scheduled_kernel.cpp special_memory.cpp started_launch.cpp tuning.cpp watchdog.cpp
  LINKS percuda_cache percuda_array percuda_cuda percuda_emit percuda_engine)
