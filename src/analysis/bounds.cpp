#include "src/analysis/bounds.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "src/analysis/interval_arithmetic.hpp"

namespace percuda::ir {
namespace {

Bound without_offset(Bound bound) { return {bound.term, 0}; }

}  // namespace

Int128 BoundTable::compute(Form form, Int128 left, Int128 right) {
  switch (form) {
    case Form::Add: return std::clamp(left + right, -saturation, saturation);
    case Form::Subtract: return std::clamp(left - right, -saturation, saturation);
    case Form::Multiply: return saturated_product(left, right);
    case Form::Divide: return left / right;
    case Form::Min: return std::min(left, right);
    case Form::Max: return std::max(left, right);
    case Form::Equal: return left == right ? 1 : 0;
    default: return 0;
  }
}

Bound BoundTable::intern(const Term& term, Range range) {
  if (range.is_single()) return {0, range.least};
  const auto [entry, is_new] = known_.try_emplace(term, terms_.size());
  if (is_new) {
    terms_.push_back(term);
    ranges_.push_back(range);
  }
  return {entry->second, 0};
}

// Every form but Equal is at its extremes where its operands are at theirs.
Bound BoundTable::combine(Form form, Bound left, Bound right) {
  Range all;
  for (const Int128 one : {range(left).least, range(left).greatest}) {
    for (const Int128 other : {range(right).least, range(right).greatest}) {
      all = hull(all, Range::just(compute(form, one, other)));
    }
  }
  return intern({form, left, right}, all);
}

Bound BoundTable::symbol(Symbol symbol, Range range) {
  return intern({.form = Form::Symbol, .symbol = symbol}, range);
}

Bound BoundTable::add(Bound left, Bound right) {
  if (left.is_constant()) return right + left.offset;
  if (right.is_constant()) return left + right.offset;
  return combine(Form::Add, without_offset(left), without_offset(right)) + (left.offset + right.offset);
}

Bound BoundTable::subtract(Bound left, Bound right) {
  if (left.term == right.term) return {0, left.offset - right.offset};
  if (right.is_constant()) return left + -right.offset;
  return combine(Form::Subtract, without_offset(left), without_offset(right)) + (left.offset - right.offset);
}

Bound BoundTable::multiply(Bound left, Bound right) { return combine(Form::Multiply, left, right); }

Bound BoundTable::divide(Bound left, Int128 positive_divisor) {
  return combine(Form::Divide, left, {0, positive_divisor});
}

Bound BoundTable::min(Bound one, Bound other) {
  if (is_surely_at_most(one, other)) return one;
  return is_surely_at_most(other, one) ? other : combine(Form::Min, one, other);
}

Bound BoundTable::max(Bound one, Bound other) {
  if (is_surely_at_most(other, one)) return one;
  return is_surely_at_most(one, other) ? other : combine(Form::Max, one, other);
}

Bound BoundTable::equal(Bound left, Bound right) {
  if (left == right) return {0, 1};
  if (left.term == right.term || overlap(range(left), range(right)).empty()) return {0, 0};
  return intern({Form::Equal, left, right}, {0, 1});
}

Range BoundTable::range(Bound bound) const {
  const Range term = ranges_[bound.term];
  return {term.least + bound.offset, term.greatest + bound.offset};
}

bool BoundTable::is_surely_at_most(Bound left, Bound right, int effort) const {
  if (left.term == right.term) return left.offset <= right.offset;
  if (range(left).greatest <= range(right).least) return true;
  if (effort == 0) return false;

  const Term& low = terms_[left.term];
  const Term& high = terms_[right.term];
  const auto is_below = [&](Bound part) { return is_surely_at_most(part + left.offset, right, effort - 1); };
  const auto is_above = [&](Bound part) { return is_surely_at_most(left, part + right.offset, effort - 1); };
  if (low.form == Form::Max) return is_below(low.left) && is_below(low.right);
  if (high.form == Form::Min) return is_above(high.left) && is_above(high.right);
  if (low.form == Form::Min && (is_below(low.left) || is_below(low.right))) return true;
  if (high.form == Form::Max && (is_above(high.left) || is_above(high.right))) return true;
  if (low.form == Form::Subtract && is_below(low.left + -range(low.right).least)) return true;
  return high.form == Form::Add && is_above(high.left + range(high.right).least);
}

Bound BoundTable::copy_into(BoundTable& target, Bound bound, std::map<std::uint32_t, Bound>& copies) const {
  if (bound.is_constant()) return bound;
  if (!copies.contains(bound.term)) {
    Term term = terms_[bound.term];
    term.left = copy_into(target, term.left, copies);
    term.right = copy_into(target, term.right, copies);
    copies[bound.term] = target.intern(term, ranges_[bound.term]);
  }
  return copies[bound.term] + bound.offset;
}

BoundTable BoundTable::keeping(std::span<Bound> bounds) const {
  BoundTable kept;
  std::map<std::uint32_t, Bound> copies;
  for (Bound& bound : bounds) bound = copy_into(kept, bound, copies);
  return kept;
}

void BoundTable::evaluate(const std::function<Int128(Symbol)>& value_of, std::vector<Int128>& terms) const {
  terms.assign(terms_.size(), 0);
  for (std::size_t at = 1; at < terms_.size(); ++at) {
    const Term& term = terms_[at];
    terms[at] = term.form == Form::Symbol ? value_of(term.symbol)
                                          : compute(term.form, terms[term.left.term] + term.left.offset,
                                                    terms[term.right.term] + term.right.offset);
  }
}

std::string BoundTable::to_string(Bound bound, const std::function<std::string(Symbol)>& name_of) const {
  const auto spell = [](Int128 value) { return to_exact_string(Number::integer(value)); };
  if (bound.is_constant()) return spell(bound.offset);
  const Term& term = terms_[bound.term];
  const auto part = [&](Bound inner) {
    const Form form = terms_[inner.term].form;
    const bool is_sum =
        !inner.is_constant() && (inner.offset != 0 || form == Form::Add || form == Form::Subtract);
    const std::string text = to_string(inner, name_of);
    return is_sum && term.form != Form::Min && term.form != Form::Max ? "(" + text + ")" : text;
  };
  // Terms are shared, so a long formula could take exponential space.
  constexpr std::size_t longest = 120;
  std::string text = term.form == Form::Symbol ? name_of(term.symbol) : part(term.left);
  const std::string right = text.size() > longest ? "..." : part(term.right);
  switch (term.form) {
    case Form::Add: text += " + " + right; break;
    case Form::Subtract: text += " - " + right; break;
    case Form::Multiply: text += " * " + right; break;
    case Form::Divide: text = fmt::format("int({} / {})", text, right); break;
    case Form::Min: text = fmt::format("min({}, {})", text, right); break;
    case Form::Max: text = fmt::format("max({}, {})", text, right); break;
    case Form::Equal: text = fmt::format("({} == {})", text, right); break;
    default: break;
  }
  if (bound.offset == 0) return text;
  return text + (bound.offset < 0 ? " - " + spell(-bound.offset) : " + " + spell(bound.offset));
}

}  // namespace percuda::ir
