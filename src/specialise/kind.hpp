#pragma once

#include <cstdint>
#include <vector>

#include "src/ir/ir.hpp"

namespace percuda::specialise {

// What a scalar may hold, if it is not undef. Of two numeric sorts, or two of strings, the later holds both.
enum class Sort {
  Nothing,
  Bool,
  Whole,  // `int` of a fraction: it stays a fraction until it meets an integer, so Inf and NaN pass through.
  Int,    // Signed 64-bit.
  Wide,   // Any of perl's integers: what unsigned storage and bit operators give.
  Fraction,
  Number,  // Any of perl's numbers, in a box. Only a guess that has failed leads here.
  Byte,    // A string of one byte, as its value; or the empty string, as -1.
  Text,    // Any string.
  List,    // A plain kernel's own kind of array.
  Hash,    // And its hash.
  Any,     // More than one of a number, a string, a list and a hash.
  Code,
  Array,  // A rectangular array.
  Mixed,  // Either of the last two or something else, or arrays of different ranks.
  Stale,  // A local array that has been made again since.
};

inline bool is_integral(Sort sort) { return sort == Sort::Bool || sort == Sort::Int || sort == Sort::Wide; }
inline bool is_numeric(Sort sort) { return sort != Sort::Nothing && sort <= Sort::Number; }
inline bool is_string(Sort sort) { return sort == Sort::Byte || sort == Sort::Text; }
inline bool is_on_heap(Sort sort) { return sort == Sort::List || sort == Sort::Hash; }

// What the doubles of a kind come of. Any of them may turn out whole, as in `0.5 * $n * $n`, and perl then
// goes on in integers. An operation has the least of its operands'.
enum class Provenance {
  Doubles,  // A typed array or `rand`: they are never tested.
  Data,     // Anything else: they are tested where one is handed back or printed.
};

enum class ListId : std::uint32_t {};

struct Kind {
  Sort sort = Sort::Nothing;
  bool may_be_undef = false;
  int rank = 0;
  std::vector<ir::ArrayId> arrays;  // In order.
  std::vector<ListId> lists;        // In order: the classes of lists and hashes that it may refer to.
  // For Sort::Any.
  Sort number = Sort::Nothing;
  bool may_be_text = false;
  // What perl would print depends on these five.
  bool keeps_false = false;   // Its false is boxed where it meets other values, and so stays empty.
  bool may_be_false = false;  // Among its zeros may be a false that was not kept.
  bool is_whole = false;      // Its doubles come of arithmetic on whole numbers.
  bool stands_for_integers =
      false;  // Its doubles come of integers alone, so perl may hold one in their place.
  Provenance provenance = Provenance::Doubles;
  // Its doubles come of integers, by way of no array and no variable that is assigned again.
  bool is_quotient = false;
  Span past_end;  // A read that may have found no element, and so given the undef.

  bool operator==(const Kind&) const = default;
};

// The kind that a Bool takes among other values. Any other stays as it is.
Kind among_others(Kind kind);
bool has_only_whole_numbers(const Kind& kind);
// Whether perl may hold a number of this kind as an integer, other than by chance.
inline bool may_be_integer(const Kind& kind) {
  return kind.sort != Sort::Fraction || kind.stands_for_integers;
}
inline bool comes_of_integers(const Kind& kind) { return kind.is_quotient || has_only_whole_numbers(kind); }
inline Provenance provenance_of(const Kind& kind) {
  if (kind.stands_for_integers || is_integral(kind.sort) || kind.sort == Sort::Whole) return Provenance::Data;
  return kind.provenance;
}
// Whether a large whole double of this kind is tested where it shows.
inline bool may_hide_integer(const Kind& kind) {
  return kind.stands_for_integers || kind.provenance > Provenance::Doubles;
}

Kind join(Kind one, const Kind& other);

// A Perl scalar as typed expressions.
struct Value {
  Kind kind;
  // Zero, null or a boxed undef if the scalar is undef. There is none for Sort::Nothing and Sort::Code, or
  // for a rectangular array that is undef.
  ir::ExprPtr value;
  ir::ExprPtr defined;      // Null unless it may be undef.
  ir::ExprPtr definedness;  // For an array whose elements may be undef: the array of their flags.
};

inline Value plain(Sort sort, ir::ExprPtr value) { return {{sort}, std::move(value)}; }

}  // namespace percuda::specialise
