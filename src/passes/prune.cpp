#include "src/passes/prune.hpp"

#include <algorithm>
#include <set>
#include <span>

#include "src/analysis/uses.hpp"
#include "src/ir/make.hpp"
#include "src/ir/walk.hpp"

namespace percuda::ir {
namespace {

void drop_final_leaves(Block& block, LabelId label) {
  if (block.empty()) return;
  if (const auto* leave = block.back().as<Leave>(); leave && leave->label == label) {
    block.pop_back();
    drop_final_leaves(block, label);
  } else if (block.back().as<If>() || block.back().as<Region>()) {
    for_each_block(block.back(), [&](Block& inner) { drop_final_leaves(inner, label); });
  }
}

bool leaves(std::span<const Stmt> block, LabelId label) {
  bool found = false;
  for_each_stmt(block,
                [&](const Stmt& stmt) { found |= stmt.as<Leave>() && stmt.as<Leave>()->label == label; });
  return found;
}

bool does_nothing(const Stmt& stmt) {
  if (const auto* check = stmt.as<Check>()) return constant_truth(*check->condition) == true;
  return stmt.as<For>() && stmt.as<For>()->body.empty();
}

void prune_control(Stmt stmt, Block& block) {
  if (auto* branch = stmt.as<If>()) {
    if (const std::optional<bool> taken = constant_truth(*branch->condition)) {
      return append(block, std::move(*taken ? branch->then : branch->otherwise));
    }
    if (branch->then.empty()) {
      *branch = {apply(Op::Not, {branch->condition}), std::move(branch->otherwise), {}};
    }
    if (branch->then.empty()) return;
  } else if (auto* region = stmt.as<Region>()) {
    drop_final_leaves(region->body, region->label);
    // The region starts at the first statement that may leave it.
    Block& body = region->body;
    const auto first = std::find_if(body.begin(), body.end(), [&](const Stmt& inner) {
      return leaves({&inner, 1}, region->label);
    });
    std::move(body.begin(), first, std::back_inserter(block));
    body.erase(body.begin(), first);
    if (body.empty()) return;
  }
  if (!does_nothing(stmt)) block.push_back(std::move(stmt));
}

// Such a variable's assignment came after a sure failure, so no run uses its value.
void drop_unset_numbers(Kernel& kernel) {
  std::set<VariableId> set = variables_set_in(kernel.body);
  for (const Input& input : kernel.inputs) set.insert(input.variable);
  rewrite_bottom_up(kernel.body, [&](const ExprPtr& expr) {
    const auto* named = expr->as<Read>();
    const bool is_unset =
        named && !set.contains(named->variable) && std::holds_alternative<Primitive>(expr->type);
    return is_unset ? integer(expr->primitive(), 0) : expr;
  });
}

// What the kernel's effects depend on.
class Needs {
 public:
  explicit Needs(const Kernel& kernel) : kernel_(kernel) {
    if (kernel.generator) variables_ = {kernel.generator->start, kernel.generator->draws};
    std::vector<const Stmt*> undecided;
    for_each_stmt(kernel.body, [&](const Stmt& stmt) { undecided.push_back(&stmt); });
    // Needs flow backwards, so only a loop takes another sweep.
    std::reverse(undecided.begin(), undecided.end());
    while (std::erase_if(undecided, [&](const Stmt* stmt) { return take_if_needed(*stmt); }) != 0) {
    }
  }

  bool includes(const Stmt& stmt) const {
    if (const auto* assign = stmt.as<Assign>()) return variables_.contains(assign->variable);
    const auto* store = stmt.as<Store>();
    if (!store) return true;
    const std::vector<ArrayId>& origins = store->array->array_type().origins;
    return std::any_of(origins.begin(), origins.end(), [&](ArrayId origin) {
      return kernel_[origin].comes_with_call() || arrays_.contains(origin);
    });
  }

 private:
  bool take_if_needed(const Stmt& stmt) {
    if (!includes(stmt)) return false;
    for_each_node(stmt, [&](const ExprPtr& expr) { note(*expr); });
    return true;
  }

  void note(const Expr& expr) {
    if (const auto* named = expr.as<Read>()) variables_.insert(named->variable);
    if (const auto* array = std::get_if<ArrayType>(&expr.type)) {
      arrays_.insert(array->origins.begin(), array->origins.end());
    }
  }

  const Kernel& kernel_;
  std::set<VariableId> variables_;
  std::set<ArrayId> arrays_;
};

}  // namespace

void prune_branches(Block& block) { rewrite_statements(block, prune_control); }

void prune(Kernel& kernel) {
  prune_branches(kernel.body);
  drop_unset_numbers(kernel);
  const Needs needs(kernel);
  rewrite_statements(kernel.body, [&](Stmt stmt, Block& block) {
    if (needs.includes(stmt)) prune_control(std::move(stmt), block);
  });
}

}  // namespace percuda::ir
