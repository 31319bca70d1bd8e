#include "src/analysis/repeatable.hpp"

#include <algorithm>
#include <set>
#include <span>

#include "src/ir/walk.hpp"

namespace percuda::ir {
namespace {

class StoreOrder {
 public:
  StoreOrder(const Kernel& kernel, std::optional<Location> failure) : failure_(std::move(failure)) {
    note_loads(kernel);
    for (const Kernel& sub : kernel.subs) note_loads(sub);
    for (const Kernel& sub : kernel.subs) subs_store_ |= has_store(sub.body);
    walk(kernel.body);
  }

  // A failure that is at no check of the kernel's own body may have come at any time.
  bool store_may_precede_failure() const { return has_found_check_ ? has_stored_at_check_ : has_stored_; }

 private:
  void note_loads(const Kernel& function) {
    const auto note = [&](const Expr& array) {
      for (const ArrayId origin : array.array_type().origins) {
        if (function[origin].comes_with_call()) loaded_.insert(origin);
      }
    };
    for_each_stmt(function.body, [&](const Stmt& stmt) {
      if (const auto* update = stmt.as<Update>()) note(*update->array);
      for_each_node(stmt, [&](const ExprPtr& expr) {
        if (expr->is(Op::Load)) note(*expr->operands[0]);
      });
    });
  }

  bool is_store(const Stmt& stmt) const {
    if (stmt.as<Call>()) return subs_store_;
    const auto* store = stmt.as<Store>();
    if (!store) return stmt.as<Update>() != nullptr;
    return std::ranges::any_of(store->array->array_type().origins,
                               [&](ArrayId origin) { return loaded_.contains(origin); });
  }

  bool has_store(std::span<const Stmt> block) const {
    bool found = false;
    for_each_stmt(block, [&](const Stmt& stmt) { found |= is_store(stmt); });
    return found;
  }

  bool is_failure(Span span) const {
    const std::optional<Location> place =
        failure_ && span.line() == failure_->line ? locate(span) : std::nullopt;
    return place && place->column == failure_->column && place->file == failure_->file;
  }

  void walk(const Block& block) {
    for (const Stmt& stmt : block) {
      // In a loop, each store may precede each check.
      if (!stmt.as<If>() && !stmt.as<Region>()) has_stored_ = has_stored_ || has_store({&stmt, 1});
      const auto* check = stmt.as<Check>();
      const bool is_check = check && is_failure(check->fault->span);
      has_found_check_ |= is_check;
      // A sub may have a check at the same place, if both inline one helper.
      has_stored_at_check_ |= has_stored_ && (is_check || stmt.as<Call>());
      for_each_block(stmt, [&](const Block& inner) { walk(inner); });
    }
  }

  std::optional<Location> failure_;
  std::set<ArrayId> loaded_;
  bool subs_store_ = false;
  bool has_stored_ = false;
  bool has_found_check_ = false;
  bool has_stored_at_check_ = false;
};

}  // namespace

bool may_have_changed_input(const Kernel& kernel, const std::optional<Location>& failure) {
  return StoreOrder(kernel, failure).store_may_precede_failure();
}

bool has_guards(const Kernel& kernel) {
  bool found = std::ranges::any_of(kernel.subs, has_guards);
  for_each_stmt(kernel.body, [&](const Stmt& stmt) {
    found |= stmt.as<Check>() && stmt.as<Check>()->fault->guess != Guess::None;
  });
  return found;
}

std::set<Code> failures_of(const Block& block) {
  std::set<Code> codes;
  for_each_stmt(block, [&](const Stmt& stmt) {
    if (const auto* check = stmt.as<Check>()) codes.insert(check->fault->code);
  });
  return codes;
}

}  // namespace percuda::ir
