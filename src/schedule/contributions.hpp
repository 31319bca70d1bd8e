#pragma once

// An Update, taken apart so that many can be gathered before the element is touched.

#include <optional>
#include <vector>

#include "src/ir/ir.hpp"

namespace percuda::schedule {

// An associative operation on F64, I64 or U64.
struct Fold {
  Combiner combiner;
  ir::Primitive type;  // A sum of I64 wraps, and one of U64 stops at the greatest.

  ir::ExprPtr identity() const;
  // A NaN on the right is neither least nor greatest.
  ir::ExprPtr operator()(const ir::ExprPtr& left, const ir::ExprPtr& right) const;
  // Whether the order of its operands shows in the result.
  bool rounds() const { return type == ir::Primitive::F64 && combiner <= Combiner::Product; }
  bool operator==(const Fold&) const = default;
};

// How the totals of some Updates become the element's value.
struct Rule {
  enum class Kind {
    Plain,     // One term, which is folded into the element.
    ExactSum,  // The gains and the losses, whose totals bound every partial sum in any order.
    // The second term is 1 if there was an update at all, which may change even an element that it is folded
    // into as the identity, or 2 if one brought a NaN that replaces the element.
    Marked,
  };

  Kind kind;
  std::vector<Fold> folds;  // By term.
  Storage storage;
  Code code = Code::Overflow;  // For a total that the storage cannot hold.

  bool operator==(const Rule& other) const { return kind == other.kind && folds == other.folds; }
};

struct Contribution {
  Rule rule;
  std::vector<ir::ExprPtr> terms;  // Null where one is always the identity.
  ir::Block checks;                // Those that each cell still makes.
  bool is_single = false;          // The Update computes in F32.
};

// Nothing if each step matters, as when it truncates or a product may overflow.
std::optional<Contribution> contribution_of(const ir::Kernel& kernel, const ir::Update& update);

struct Epilogue {
  ir::Block checks;
  ir::ExprPtr value;
};

// The element's new value. A total is null where all its terms were.
Epilogue finalise(const Rule& rule, const ir::ExprPtr& old, const std::vector<ir::ExprPtr>& totals,
                  Span span);

}  // namespace percuda::schedule
