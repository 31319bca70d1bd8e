#pragma once

#include <cstdint>

#include "runtime/heap/text_pool.hpp"
#include "runtime/runner/argument.hpp"

namespace percuda::runtime {

// A hash, or an array that holds strings or hashes, as the rectangle that a grid kernel reads it from. A hash
// is a row with a place for each of the call's keys.
struct Table {
  UntypedArray rectangle;
  bool holds_text = false;
  std::uint32_t hash_levels = 0;  // A bit for each subscript that is a key, from the first.
};

// Throws Code::Type if it is ragged, or holds references beside other values.
Table table_of(const Argument& reference, TextPool& pool);

}  // namespace percuda::runtime
