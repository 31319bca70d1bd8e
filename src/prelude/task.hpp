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

// Which pages of a typed array have been copied, so that the call can start over.
struct SavedPages {
  static constexpr u64 page_bytes = 4096;

  u64 start = 0;
  u64 bytes = 0;  // None if there is no need.
  const u64* bits = nullptr;

  PC_FUNCTION bool lacks(const void* element) const {
    const u64 place = reinterpret_cast<u64>(element) - start;
    return place < bytes && (bits[place / page_bytes / 64] >> place / page_bytes % 64 & 1) == 0;
  }
};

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
  const SavedPages* saved_pages = nullptr;  // By array.
  void (*save_page)(Task& task, u32 array, const void* element) = nullptr;
};

}  // namespace pc
