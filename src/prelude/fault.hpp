#pragma once

#include "src/prelude/base.hpp"

namespace pc {

// A double's bits, or the low word and the sign of an integer.
struct FaultValue {
  u64 bits;
  bool negative;
};

template <class Value>
PC_FUNCTION FaultValue fault_value(Value value) {
  if constexpr (is_fraction<Value>) {
    return {bit_cast<u64>(static_cast<double>(value)), false};
  } else {
    return {static_cast<u64>(value), static_cast<i128>(value) < 0};
  }
}

constexpr int most_fault_values = 8;

// In host memory that the device maps, so that a clean run needs no copy back.
struct Signals {
  u32 raised;  // By the kernel: there is a fault to fetch.
  u32 stop;    // By the host.
};

// Where compiled code leaves the error of the first cell that fails.
struct Fault {
  u64 cell = ~0ULL;  // Counted in perl's order.
  u64 signals = 0;   // On a GPU, their address.
  u32 lock = 0;
  u32 site = 0;
  FaultValue values[most_fault_values] = {};  // NOLINT(modernize-avoid-c-arrays): no system headers here.
};

}  // namespace pc
