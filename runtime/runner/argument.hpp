#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "runtime/array/array.hpp"

namespace percuda::runtime {

struct List;
struct Hash;
using ListPtr = std::shared_ptr<List>;
using HashPtr = std::shared_ptr<Hash>;

struct Text {
  std::string bytes;
  bool is_false = false;    // Perl's own false, which is empty but counts as 0.
  bool stays_text = false;  // No number may stand for it, if it can come back to the caller.

  // The number that it looks like, if any.
  Scalar number() const { return is_false ? Number::integer(0) : number_in_string(bytes); }
  bool operator==(const Text&) const = default;
};

// What a Perl scalar holds, on its way into a kernel or out of it. Two references to one array or hash are
// one pointer. Nothing holds itself, or lies more than `deepest_nesting` references down.
using Argument = std::variant<Scalar, ArrayPtr, UntypedArrayPtr, Text, ListPtr, HashPtr>;

inline constexpr int deepest_nesting = 1000;

// A Perl array of any shape. The first two forms are compact ways to hold numbers alone, and whole numbers
// among doubles are exact.
struct List {
  std::variant<std::vector<std::int64_t>, std::vector<double>, std::vector<Argument>> items;
  bool changed = false;  // Set by a call that gave it other items.
  std::size_t tag = 0;   // For whoever made it to know it by.
};

struct Hash {
  std::vector<std::pair<std::string, Argument>> entries;  // Each key is there once.
  bool changed = false;
  std::size_t tag = 0;
};

}  // namespace percuda::runtime
