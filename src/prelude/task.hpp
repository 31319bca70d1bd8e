#pragma once

// What compiled CPU code and the runtime that calls it have in common.

#include "src/prelude/base.hpp"
#include "src/prelude/fault.hpp"

namespace pc {

struct Boxed;
struct Generator;
struct Heap;
struct Offloads;

[[maybe_unused]] constexpr u64 scratch_bytes = 3 << 20;

// One thread's part in a call.
struct Task {
  const u64* words = nullptr;  // The kernel's parameters, one to a word.
  // Whether that cell should give up: the caller asks for it, or an earlier cell has failed.
  bool (*should_stop)(const Task& task, u64 cell) = nullptr;
  void (*print)(Task& task, u64 cell, u32 message, const Boxed* values, u32 count) = nullptr;
  Fault fault;
  u8* scratch = nullptr;  // For a schedule that works on a whole box at a time. It starts a cache line.

  // Only for a plain kernel.
  Heap* heap = nullptr;
  Offloads* offloads = nullptr;
  Generator* generator = nullptr;
  u64 stack_limit = 0;  // A call may not start below this address.
  u32 calls = 0;
};

}  // namespace pc
