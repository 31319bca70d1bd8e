#include "src/passes/forward_values.hpp"

#include <algorithm>
#include <set>
#include <span>

#include "src/ir/make.hpp"
#include "src/ir/types.hpp"
#include "src/ir/walk.hpp"

namespace percuda::ir {
namespace {

// How far a temporary's use is looked for.
constexpr std::size_t farthest_use = 16;
// Deeper expressions would strain the stack of whatever walks them.
constexpr int deepest_value = 24;

int depth_of(const Expr& expr) {
  int deepest = 0;
  for (const ExprPtr& operand : expr.operands) deepest = std::max(deepest, depth_of(*operand));
  return deepest + 1;
}

int own_reads(const Stmt& stmt, VariableId variable) {
  int count = 0;
  for_each_node(stmt, [&](const ExprPtr& expr) {
    count += expr->as<Read>() && expr->as<Read>()->variable == variable ? 1 : 0;
  });
  return count;
}

void substitute(Stmt& stmt, VariableId variable, const ExprPtr& value) {
  for_each_expr(stmt, [&](ExprPtr& root) {
    root = rewrite_bottom_up(root, [&](const ExprPtr& expr) {
      if (expr->is(Op::Convert)) {
        return with_range(convert(expr->primitive(), expr->operands[0]), expr->range);
      }
      if (!expr->as<Read>() || expr->as<Read>()->variable != variable) return expr;
      // A test may have shown more of the variable than is known of its value.
      const Range range = overlap(value->range, expr->range);
      return range.empty() ? value : with_range(value, range);
    });
  });
}

class ValueForwarder {
 public:
  explicit ValueForwarder(const Kernel& kernel)
      : kernel_(kernel), sets_(kernel.variables.size()), reads_(kernel.variables.size()) {
    for_each_stmt(kernel.body, [&](const Stmt& stmt) {
      for (const VariableId variable : variables_set_by(stmt)) ++sets_[index_of(variable)];
      for_each_node(stmt, [&](const ExprPtr& expr) {
        if (const auto* named = expr->as<Read>()) ++reads_[index_of(named->variable)];
      });
    });
  }

  void forward(Block& block) {
    Block kept;
    for (std::size_t at = 0; at < block.size(); ++at) {
      const auto* assign = block[at].as<Assign>();
      const std::span<Stmt> rest = std::span(block).subspan(at + 1);
      if (assign && sets_[index_of(assign->variable)] == 1 &&
          (forward_copy(*assign, rest) || forward_temporary(*assign, rest))) {
        continue;
      }
      for_each_block(block[at], [&](Block& inner) { forward(inner); });
      kept.push_back(std::move(block[at]));
    }
    block = std::move(kept);
  }

 private:
  bool forward_copy(const Assign& assign, std::span<Stmt> rest) {
    const Expr& source =
        assign.value->is(Op::Convert) && is_integer(assign.value->type) && is_exact_conversion(*assign.value)
            ? *assign.value->operands[0]
            : *assign.value;
    const auto* copied = source.as<Read>();
    const std::string& name = kernel_[assign.variable].name;
    const bool loses_no_name = name.empty() || (copied && kernel_[copied->variable].name == name);
    const bool loses_owner = kernel_[assign.variable].owns && !(copied && kernel_[copied->variable].owns);
    if (!loses_no_name || loses_owner || (!copied && !source.as<Constant>() && !source.as<Extent>()))
      return false;
    if (source.as<Extent>() && !source.operands[0]->as<WholeArray>()) return false;

    const int reads = reads_[index_of(assign.variable)];
    int reads_left = reads;
    bool source_changes = false;
    std::size_t length = 0;
    for (; length < rest.size() && reads_left > 0 && !source_changes; ++length) {
      const std::span<Stmt> next = rest.subspan(length, 1);
      for_each_stmt(next, [&](const Stmt& stmt) {
        reads_left -= own_reads(stmt, assign.variable);
        for (const VariableId variable : variables_set_by(stmt)) {
          source_changes |= copied && variable == copied->variable;
        }
      });
    }
    if (source_changes || reads_left != 0) return false;
    rest = rest.first(length);
    for_each_stmt(rest, [&](Stmt& stmt) { substitute(stmt, assign.variable, assign.value); });
    if (copied) reads_[index_of(copied->variable)] += reads - 1;
    return true;
  }

  bool forward_temporary(const Assign& assign, std::span<Stmt> rest) const {
    if (!kernel_[assign.variable].name.empty() || kernel_[assign.variable].owns ||
        reads_[index_of(assign.variable)] != 1 || depth_of(*assign.value) > deepest_value) {
      return false;
    }
    std::set<VariableId> inputs;
    bool loads = false;
    for_each_node(assign.value, [&](const ExprPtr& expr) {
      if (const auto* named = expr->as<Read>()) inputs.insert(named->variable);
      loads |= expr->is(Op::Load) || (expr->as<Intrinsic>() && reads_lists(*expr->as<Intrinsic>()));
    });
    const auto interferes = [&](const Stmt& stmt) {
      // Giving an owner another value may free a list.
      const auto matters = [&](VariableId set) {
        return inputs.contains(set) || (loads && kernel_[set].owns);
      };
      const bool changes_memory =
          stmt.as<Store>() || stmt.as<Update>() || stmt.as<Perform>() || stmt.as<Call>();
      return (loads && changes_memory) || std::ranges::any_of(variables_set_by(stmt), matters);
    };

    for (Stmt& stmt : rest.first(std::min(rest.size(), farthest_use))) {
      bool is_safe = true;
      for_each_block(stmt, [&](const Block& inner) {
        for_each_stmt(inner, [&](const Stmt& nested) { is_safe &= !interferes(nested); });
      });
      if (own_reads(stmt, assign.variable) == 1) {
        // These two evaluate their expressions again and again.
        if (stmt.as<Update>() || (stmt.as<For>() && (!is_safe || loads))) return false;
        substitute(stmt, assign.variable, assign.value);
        return true;
      }
      if (!is_safe || interferes(stmt)) return false;
    }
    return false;
  }

  const Kernel& kernel_;
  std::vector<int> sets_;
  std::vector<int> reads_;
};

}  // namespace

void forward_values(Kernel& kernel) { ValueForwarder(kernel).forward(kernel.body); }

}  // namespace percuda::ir
