#pragma once

#include <vector>

#include "src/analysis/call_shape.hpp"
#include "src/ir/ir.hpp"
#include "src/schedule/schedule.hpp"

namespace percuda::schedule {

// What a choice depends on, beyond the kernel and the call's sizes.
struct Target {
  int multiprocessors = 128;
  bool is_aligned = true;         // Each array starts at a multiple of 16 bytes.
  bool has_tensor_cores = false;  // Which multiply doubles sooner than its other units do.
  int most_threads = 1024;        // Of a block.
  int shared_bytes = 48 << 10;
  // It runs the threads of a block one after another, and its shared memory is no nearer than any other.
  bool is_processor = false;
};

// The schedules that are worth a try for this call, with the likeliest first. Not all need apply, but one
// does.
std::vector<Schedule> candidates(const ir::Kernel& kernel, const ir::CallShape& call, const Target& target);

}  // namespace percuda::schedule
