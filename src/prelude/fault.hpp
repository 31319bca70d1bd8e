#pragma once

#include "src/prelude/base.hpp"

namespace pc {

// A double's bits, or the low word and the sign of an integer.
struct FaultValue {
  u64 bits;
  bool negative;
  bool is_fraction;
};

template <class Value>
PC_FUNCTION FaultValue fault_value(Value value) {
  if constexpr (is_fraction<Value>) {
    return {bit_cast<u64>(static_cast<double>(value)), false, true};
  } else {
    return {static_cast<u64>(value), static_cast<i128>(value) < 0, false};
  }
}

constexpr int most_fault_values = 8;

// Stands for the cell of an error in a total, which ranks after that of any cell.
[[maybe_unused]] constexpr u64 after_all_cells = ~0ULL - 1;

// In host memory that the device maps, so that a clean run needs no copy back.
struct Signals {
  u32 raised;  // By the kernel: there is a fault to fetch.
  u32 stop;    // By the host.
};

// What cells print on a GPU. Its words follow it: for each record the cell, the message's number and the
// number of values as the halves of a word, and two words for each value.
struct Log {
  static constexpr u64 most_words = 1 << 23;

  u64 words = 0;           // That have been asked for.
  u64 kept_words = ~0ULL;  // Where the first record that did not fit would have started.
  u64 lost_cell = ~0ULL;   // The first in perl's order that has lost one.
};

// Where compiled code leaves the error of the first cell that fails.
struct Fault {
  u64 cell = ~0ULL;  // Counted in perl's order.
  u64 signals = 0;   // On a GPU, their address.
  u64 board = 0;     // And that of a Board, if the blocks work together.
  u64 log = 0;       // And that of a Log, if cells print.
  u32 lock = 0;
  u32 site = 0;
  FaultValue values[most_fault_values] = {};  // NOLINT(modernize-avoid-c-arrays): no system headers here.
};

}  // namespace pc
