// A stand-in for libcuda with two small devices in host memory. It is stricter than the real one: queued work
// is done only when it is waited for, a call without a context fails, and a call in a forked child aborts.

#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "runtime/cuda/api.hpp"

namespace percuda::cuda::fake {

inline constexpr std::size_t memory_bytes = std::size_t{64} << 20;

// A test may use it while no other thread is in the driver.
struct Controls {
  int version = 13000;
  int second_architecture = 990;                   // Device 0 is an sm_90.
  std::map<api::DeviceAttribute, int> attributes;  // In place of the usual ones.
  std::map<std::string, int> calls;
  // By function name. A failure stays until it is erased.
  std::map<std::string, api::Result> failures;
  int most_threads = 1024;                        // In a block of any kernel.
  std::function<void(void** parameters)> kernel;  // What a launch does.
  std::function<void()>
      work_on_users_stream;  // Done once, when a stream that is not the default is waited for.
  std::vector<std::int64_t> threads_of_launches;
  int pinned_copies = 0;
  std::string last_image;
  std::string last_packed_parameters;
};

Controls& controls();
// As cudaDeviceReset does.
void reset_devices();

}  // namespace percuda::cuda::fake
