#pragma once

// What compiled CPU code and the runtime that calls it have in common.

#include "src/prelude/base.hpp"
#include "src/prelude/fault.hpp"

namespace pc {

// One thread's part in a call.
struct Task {
  const u64* words = nullptr;  // The kernel's parameters, one to a word.
  // Whether that cell should give up: the caller asks for it, or an earlier cell has failed.
  bool (*should_stop)(const Task& task, u64 cell) = nullptr;
  Fault fault;
};

}  // namespace pc
