#pragma once

// The search for a kernel's quickest schedule, and its entry in the disk cache.

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "runtime/devices/buffer.hpp"
#include "runtime/devices/device.hpp"
#include "runtime/engine/call.hpp"
#include "runtime/gpu/performance.hpp"
#include "src/schedule/choose.hpp"

namespace percuda::gpu {

// Calls share a schedule if their extents are within the same powers of two, and are as well aligned.
using SizeClass = std::string;
SizeClass size_class_of(const ir::CallShape& call, bool is_aligned);

// Times each candidate that applies. The quickest comes first.
std::vector<TimedSchedule> search(const ir::Kernel& kernel, const ir::CallShape& call,
                                  const schedule::Target& target,
                                  const std::function<double(schedule::Scheduled)>& seconds_for);
// A description that names no candidate is passed over, so an entry can be stale but never wrong.
std::optional<schedule::Scheduled> quickest_that_applies(const std::vector<TimedSchedule>& searched,
                                                         const ir::Kernel& kernel, const ir::CallShape& call,
                                                         const schedule::Target& target);

void remember_search(const devices::Device& device, const ir::Kernel& kernel, const SizeClass& sizes,
                     const std::vector<TimedSchedule>& searched);
// Empty if there has been none.
std::vector<TimedSchedule> recall_search(const devices::Device& device, const ir::Kernel& kernel,
                                         const SizeClass& sizes);

// Runs a call again and again from the same data, and leaves its arrays as they are.
class Rehearsal {
 public:
  // `arrays` are the addresses of the call's own.
  Rehearsal(const devices::Device& device, const ir::Kernel& kernel, const runtime::Call& call,
            std::vector<std::uint64_t> arrays);

  double median_seconds(const std::function<double(std::span<const std::uint64_t> arrays)>& run);

 private:
  struct Copy {
    devices::DevicePointer original;
    std::size_t bytes;
    devices::DeviceBuffer buffer;
  };

  const devices::Device& device_;
  std::vector<std::uint64_t> arrays_;
  std::vector<Copy> copies_;
  double best_seconds_;
};

}  // namespace percuda::gpu
