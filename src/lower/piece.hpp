#pragma once

#include <vector>

#include "src/lower/builder.hpp"

namespace percuda::core {

// Part of a list.
struct Piece {
  enum class Kind {
    Value,
    Range,  // The first and the last, and a Form::TextRange if it may be of strings.
    Array,  // The elements of an array.
    Slice,  // Those at `indices`.
    Bytes,  // Each character of a string.
    Hash,   // The keys and values of a hash.
  };

  Kind kind;
  Values parts;
  std::vector<Piece> indices;
  bool reversed = false;
  bool is_fresh = false;      // The array was made for this list alone, so it may be kept or changed.
  bool are_in_range = false;  // As indices, they are of elements that exist, and count from the start.
};
using Pieces = std::vector<Piece>;

// The most elements of a grid kernel's local array, or values in a list whose length is known.
inline constexpr std::int64_t longest_list = 8192;
// A loop over more constants than this runs over a table, and is not unrolled.
inline constexpr std::size_t most_unrolled_constants = 8;

inline Pieces as_pieces(const Values& values) {
  Pieces pieces;
  for (const ExprPtr& value : values) pieces.push_back({Piece::Kind::Value, {value}});
  return pieces;
}

inline Pieces elements_of(const ExprPtr& array) { return {{Piece::Kind::Array, {array}}}; }
inline Pieces fresh(const ExprPtr& array) {
  return {{.kind = Piece::Kind::Array, .parts = {array}, .is_fresh = true}};
}

inline void extend(Pieces& pieces, const Pieces& more) {
  pieces.insert(pieces.end(), more.begin(), more.end());
}

inline ExprPtr make_undef(Span span) { return make(span, Constant{}); }
inline ExprPtr operation(Operator op, const ExprPtr& left, const ExprPtr& right) {
  return make(left->span, Apply{op}, {left, right});
}
inline ExprPtr plus(const ExprPtr& left, Int128 right) {
  return operation(Operator::Add, left, make_integer(left->span, right));
}
inline ExprPtr minus(const ExprPtr& left, const ExprPtr& right) {
  return operation(Operator::Subtract, left, right);
}
inline ExprPtr length_of(const ExprPtr& array) { return make(array->span, Form::Length, {array}); }
inline ExprPtr element_at(const ExprPtr& array, Int128 index) {
  return make(array->span, Form::Element, {array, make_integer(array->span, index)});
}

}  // namespace percuda::core
