#pragma once

#include "src/prelude/base.hpp"

namespace pc {

// A double's bits, or the low word and the sign of an integer.
struct FaultValue {
  u64 bits;
  bool negative;
};

constexpr int most_fault_values = 8;

// In host memory that the device maps, so that a clean run needs no copy back.
struct Signals {
  u32 raised;  // By the kernel: there is a fault to fetch.
  u32 stop;    // By the host.
};

// Where compiled code leaves the error of the first cell that fails. It lives in device memory.
struct Fault {
  u64 cell = ~0ULL;  // Counted in perl's order.
  u64 signals = 0;   // Their address.
  u32 lock = 0;
  u32 site = 0;
  FaultValue values[most_fault_values] = {};  // NOLINT(modernize-avoid-c-arrays): no system headers here.
};

}  // namespace pc
