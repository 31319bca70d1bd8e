#pragma once

#include <vector>

#include "src/ir/ir.hpp"

namespace percuda::typing {

// What a scalar may hold, if it is not undef. Of two numeric sorts, the later holds both.
enum class Sort {
  Nothing,
  Bool,
  Whole,  // `int` of a fraction: it stays a fraction until it meets an integer, so Inf and NaN pass through.
  Int,    // Signed 64-bit.
  Wide,   // Any of perl's integers: what unsigned storage and bit operators give.
  Fraction,
  Array,
  Mixed,  // A number or an array, or arrays of different ranks.
  Stale,  // A local array that has been made again since.
};

inline bool is_integral(Sort sort) { return sort == Sort::Bool || sort == Sort::Int || sort == Sort::Wide; }

struct Kind {
  Sort sort = Sort::Nothing;
  bool may_be_undef = false;
  int rank = 0;
  std::vector<ir::ArrayId> arrays;  // In order.
  Span past_end;                    // A read that may have found no element, and so given the undef.

  bool operator==(const Kind&) const = default;
};

Kind join(Kind one, const Kind& other);

// A Perl scalar as typed expressions.
struct Value {
  Kind kind;
  ir::ExprPtr value;        // Zero if the scalar is undef. Null for Sort::Nothing, or an array that is undef.
  ir::ExprPtr defined;      // Null unless it may be undef.
  ir::ExprPtr definedness;  // For an array whose elements may be undef: the array of their flags.
};

inline Value plain(Sort sort, ir::ExprPtr value) { return {{sort}, std::move(value)}; }

}  // namespace percuda::typing
