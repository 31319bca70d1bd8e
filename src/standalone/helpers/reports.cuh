#pragma once

// Errors on their way from a kernel to its caller.

#include <cstdio>
#include <string>

#include "src/prelude/fault.hpp"
#include "src/standalone/helpers/grid.cuh"

namespace pc {

// The error of one launch, with what the host needs to put it in words.
struct Report {
  Fault fault;
  const char* const* messages;  // By site.
  Grid grid;
  Grid block;  // Only for a kernel that sets its own.
};

struct alignas(16) Reports {
  Report latest;
  Report earlier;
  bool has_earlier;
  Signals signals;
};

struct Workspace {
  Reports reports;
  alignas(16) char slots[24][16];  // For single values, such as a plain kernel's totals.
  Board board;                     // What follows it is as long as the kernels need.
};

// Runs before a kernel that may fail, and keeps the first error of those before it.
static __global__ void open_report(Reports* reports, Report fresh) {
  if (reports->signals.raised && !reports->has_earlier) {
    reports->earlier = reports->latest;
    reports->has_earlier = true;
  }
  reports->latest = fresh;
}

// A number as perl prints it.
inline std::string in_digits(FaultValue value, bool is_float) {
  if (!is_float) return value.negative ? std::to_string(i64(value.bits)) : std::to_string(value.bits);
  const double number = bit_cast<double>(value.bits);
  if (!std::isfinite(number)) return std::isnan(number) ? "NaN" : number < 0 ? "-Inf" : "Inf";
  char digits[32];
  std::snprintf(digits, sizeof digits, "%.15g", number);
  return digits;
}

// With a fixed block, the cells are numbered block by block, and one more number stands for a whole block.
inline std::string place_of(u64 cell, const Grid& grid, const Grid& block) {
  if (grid.rank == 0 || (block.rank == 0 && cell >= grid.count())) return "";  // As for an error in a total.
  const u64 numbers = block.rank == 0 ? 1 : block.count() + 1;
  u64 inner = cell % numbers;
  u64 outer = cell / numbers;
  const char* const words = inner == block.count() ? ", in the block that starts at (" : ", in the cell (";
  std::string text = ")";
  for (int axis = grid.rank; axis-- > 0;) {
    const u64 blocks = parts_in(grid[axis], block[axis]);
    const u64 subscript = outer % blocks * block[axis] + inner % block[axis];
    text.insert(0, std::string(axis == 0 ? "$" : ", $") + "xyz"[axis] + " = " + std::to_string(subscript));
    outer /= blocks;
    inner /= block[axis];
  }
  return words + text;
}

// `%d` and `%g` stand for the values.
inline std::string in_words(const char* message, const FaultValue* values) {
  std::string text;
  for (const char* at = message; *at != '\0'; ++at) {
    const bool is_value = *at == '%' && *++at != '%';
    text += is_value ? in_digits(*values++, *at == 'g') : std::string(1, *at);
  }
  return text;
}

inline std::string in_words(const Report& report) {
  return in_words(report.messages[report.fault.site], report.fault.values) +
         place_of(report.fault.cell, report.grid, report.block);
}

}  // namespace pc
