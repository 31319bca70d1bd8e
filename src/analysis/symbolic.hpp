#pragma once

// Symbolic values: what the integers and rows inside a loop are, in terms of loop counters and of parameters,
// which are the values that stay the same throughout the loop.

#include <map>
#include <optional>
#include <set>
#include <vector>

#include "src/analysis/polynomial.hpp"

namespace percuda::ir {

struct Constraint {
  enum class Kind { NotNegative, Zero, NotZero };
  Polynomial value;
  Kind kind = Kind::NotNegative;
  auto operator<=>(const Constraint&) const = default;
};

struct Symbolic {
  std::optional<Polynomial> exact;
  // `exact` is right only if none of these is negative. They rule out rounding and wrapping.
  std::vector<Polynomial> provisos;
  bool may_wrap = false;  // It is an index, which counts from the end if `exact` is negative.
  // An estimate for sizing arrays, and no proof: the value is at most the greatest of these, if there are
  // any.
  std::vector<Polynomial> bounds;
  ExprPtr invariant;  // The same value, to compute before the loop; null if there is no such form.

  // For an array: what it is part of, if that is known, and the subscripts that lead to it.
  ExprPtr root;
  std::vector<Symbolic> subscripts;

  static Symbolic of(const Polynomial& value) { return {.exact = value, .bounds = {value}}; }
  bool is_plain() const { return exact && provisos.empty() && !may_wrap; }
  bool operator==(const Symbolic&) const = default;
};

// What is true of a value that is one of the two.
Symbolic join(const Symbolic& one, const Symbolic& other);
void add_bound(std::vector<Polynomial>& bounds, const Polynomial& bound);

// Invariant integers that are no polynomials, such as `$n % 8`. Each gets a variable, which nothing assigns.
using Definitions = std::map<VariableId, ExprPtr>;

class SymbolicEvaluator {
 public:
  // A variable that has no entry is as it was before the loop.
  using Variables = std::map<VariableId, Symbolic>;

  // `changing` are the arrays that the loop writes.
  SymbolicEvaluator(Kernel& kernel, Definitions& definitions, std::set<ArrayId> changing)
      : kernel_(kernel), definitions_(definitions), changing_(std::move(changing)) {}

  Symbolic value_of(VariableId variable, const Variables& variables) const;
  Symbolic value_of(const ExprPtr& expr, const Variables& variables);
  // Adds what follows from a condition's having that truth. Gives whether nothing more does.
  bool add_constraints(const ExprPtr& condition, bool truth, const Variables& variables,
                       std::vector<Constraint>& constraints);

 private:
  ExprPtr invariant_form(const ExprPtr& expr, const std::vector<Symbolic>& operands) const;
  Symbolic of_number(const Expr& expr, std::vector<Symbolic>& operands);
  Symbolic of_arithmetic(const Expr& expr, std::vector<Symbolic>& operands);
  void take_offsets_for_whole(std::vector<Symbolic>& terms);
  Polynomial parameter_for(const ExprPtr& invariant);

  Kernel& kernel_;
  Definitions& definitions_;
  std::set<ArrayId> changing_;
};

}  // namespace percuda::ir
