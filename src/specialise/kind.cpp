#include "src/specialise/kind.hpp"

#include <algorithm>

namespace percuda::specialise {
namespace {

template <class Id>
void unite(std::vector<Id>& ids, const std::vector<Id>& more) {
  ids.insert(ids.end(), more.begin(), more.end());
  std::sort(ids.begin(), ids.end());
  ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
}

// The sort that its numbers have once they are boxed.
Sort sort_in_box(const Kind& kind) {
  if (kind.sort == Sort::Whole) return Sort::Fraction;
  return is_numeric(kind.sort) ? std::max(kind.sort, Sort::Int) : kind.number;
}

Sort joined_sort(const Kind& one, const Kind& other) {
  const Sort widest = std::max(one.sort, other.sort);
  const bool are_alike = (one.sort == other.sort && one.rank == other.rank) ||
                         (is_numeric(one.sort) && is_numeric(other.sort)) ||
                         (is_string(one.sort) && is_string(other.sort));
  if (are_alike) return widest;
  return widest <= Sort::Any ? Sort::Any : std::max(widest, Sort::Mixed);
}

}  // namespace

Kind among_others(Kind kind) {
  if (kind.sort != Sort::Bool) return kind;
  if (kind.keeps_false) {
    kind.sort = Sort::Any;
    kind.number = Sort::Int;
  } else {
    kind.sort = Sort::Int;
    kind.may_be_false = true;
  }
  return kind;
}

bool has_only_whole_numbers(const Kind& kind) {
  return kind.is_whole ||
         (kind.sort != Sort::Fraction && kind.sort != Sort::Number && kind.number < Sort::Fraction);
}

Kind join(Kind one, const Kind& other) {
  const auto is_lone_bool = [](const Kind& kind, const Kind& beside) {
    return kind.sort == Sort::Bool && beside.sort != Sort::Bool && beside.sort != Sort::Nothing;
  };
  if (is_lone_bool(one, other) || is_lone_bool(other, one))
    return join(among_others(one), among_others(other));
  const bool is_whole = has_only_whole_numbers(one) && has_only_whole_numbers(other);
  const bool is_quotient = comes_of_integers(one) && comes_of_integers(other);
  const bool may_be_undef = one.may_be_undef || other.may_be_undef;
  const Span past_end = one.past_end.source ? one.past_end : other.past_end;
  if (one.sort == Sort::Nothing) {
    one = other;
  } else if (other.sort != Sort::Nothing) {
    const Sort sort = joined_sort(one, other);
    // An integer is tested as it becomes a Fraction, but not as it goes into a box beside one.
    const bool has_integer =
        one.sort == Sort::Whole || other.sort == Sort::Whole ||
        (sort == Sort::Any && (is_integral(sort_in_box(one)) || is_integral(sort_in_box(other))));
    if (sort == Sort::Any) {
      one.number = std::max(sort_in_box(one), sort_in_box(other));
      one.may_be_text |= other.may_be_text || is_string(one.sort) || is_string(other.sort);
    }
    one.sort = sort;
    one.keeps_false |= other.keeps_false;
    one.may_be_false |= other.may_be_false;
    const bool has_fractions = sort == Sort::Fraction || one.number == Sort::Fraction;
    one.is_whole = is_whole && has_fractions;
    one.stands_for_integers =
        has_fractions && (one.stands_for_integers || other.stands_for_integers || has_integer);
    one.is_quotient = is_quotient && has_fractions;
    one.provenance = std::max(one.provenance, other.provenance);
    one.rank = std::max(one.rank, other.rank);
    unite(one.arrays, other.arrays);
    unite(one.lists, other.lists);
  }
  one.may_be_undef = may_be_undef;
  one.past_end = past_end;
  return one;
}

}  // namespace percuda::specialise
