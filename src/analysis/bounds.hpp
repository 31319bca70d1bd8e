#pragma once

#include <compare>
#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "src/ir/ir.hpp"

namespace percuda::ir {

// A value that is fixed for a whole call: an extent of an array, or else an input.
struct Symbol {
  std::optional<ArrayId> array;
  std::size_t position = 0;  // The axis, or the place among the kernel's inputs.
  auto operator<=>(const Symbol&) const = default;
};

// An integer formula over symbols: a term of a BoundTable plus a constant.
struct Bound {
  std::uint32_t term = 0;  // The first is zero.
  Int128 offset = 0;

  bool is_constant() const { return term == 0; }
  Bound operator+(Int128 amount) const { return {term, offset + amount}; }
  auto operator<=>(const Bound&) const = default;
};

// Makes bounds, simplified and shared. Products saturate, which is safe for bounds of real values.
class BoundTable {
 public:
  enum class Form { Zero, Symbol, Add, Subtract, Multiply, Divide, Min, Max, Equal };
  struct Term {
    Form form = Form::Zero;
    Bound left;
    Bound right;
    Symbol symbol;
    auto operator<=>(const Term&) const = default;
  };

  Bound symbol(Symbol symbol, Range range);
  Bound add(Bound left, Bound right);
  Bound subtract(Bound left, Bound right);
  Bound multiply(Bound left, Bound right);
  Bound divide(Bound left, Int128 positive_divisor);
  Bound min(Bound one, Bound other);
  Bound max(Bound one, Bound other);
  // 1 if they are equal, else 0.
  Bound equal(Bound left, Bound right);

  const Term& term(Bound bound) const { return terms_[bound.term]; }
  // All that it may come to.
  Range range(Bound bound) const;
  bool is_surely_at_most(Bound left, Bound right, int effort = 6) const;

  // The same bounds in a table that holds nothing else.
  BoundTable keeping(std::span<Bound> bounds) const;
  // The value of each term.
  void evaluate(const std::function<Int128(Symbol)>& value_of, std::vector<Int128>& terms) const;
  std::string to_string(Bound bound, const std::function<std::string(Symbol)>& name_of) const;

 private:
  static Int128 compute(Form form, Int128 left, Int128 right);
  Bound combine(Form form, Bound left, Bound right);
  Bound intern(const Term& term, Range range);
  Bound copy_into(BoundTable& target, Bound bound, std::map<std::uint32_t, Bound>& copies) const;

  std::vector<Term> terms_{1};
  std::vector<Range> ranges_{Range::just(0)};
  std::map<Term, std::uint32_t> known_;
};

}  // namespace percuda::ir
