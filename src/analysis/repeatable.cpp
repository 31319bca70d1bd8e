#include "src/analysis/repeatable.hpp"

#include <algorithm>
#include <set>
#include <span>
#include <utility>

#include "src/analysis/rounding.hpp"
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

// The heap guards the integers that it puts among doubles.
bool may_convert_items(const Perform& perform) {
  if (perform.routine != Routine::Splice) return perform.routine == Routine::AddEntries;
  const auto holds_fractions = [&](std::size_t operand) {
    return perform.operands[operand]->range == Range::just(index_of(ListClass::Holds::Fractions));
  };
  return holds_fractions(4) && !holds_fractions(5);
}

// Goes through a kernel in order, with the arrays that may have been loaded from and stored to so far.
class AccessOrder {
 public:
  explicit AccessOrder(const Kernel& kernel)
      : to_save(kernel.arrays.size()),
        kernel_(kernel),
        is_loaded_(kernel.arrays.size()),
        is_stored_(kernel.arrays.size()),
        suspects_(find_rounding_suspects(kernel)) {
    for (const Kernel& sub : kernel.subs) {
      suspects_.merge(find_rounding_suspects(sub));
      for_each_stmt(sub.body, [&](const Stmt& stmt) { subs_may_fail_ |= may_fail(stmt); });
    }
    walk(kernel.body);
    if (kernel.guards_rounding) note_failure();
  }

  std::vector<bool> to_save;

 private:
  bool may_fail(const Stmt& stmt) const {
    if (const auto* check = stmt.as<Check>();
        check && leads_to_second_run(check->fault->code, check->fault->guess))
      return true;
    bool found =
        (stmt.as<Call>() && subs_may_fail_) || (stmt.as<Perform>() && may_convert_items(*stmt.as<Perform>()));
    for_each_node(stmt, [&](const ExprPtr& expr) { found |= suspects_.contains(expr.get()); });
    return found;
  }

  void note_accesses(const Stmt& stmt) {
    const auto note = [](const Expr& array, std::vector<bool>& marks) {
      for (const ArrayId origin : array.array_type().origins) marks[index_of(origin)] = true;
    };
    for_each_node(stmt, [&](const ExprPtr& expr) {
      if (expr->is(Op::Load)) note(*expr->operands[0], is_loaded_);
    });
    if (const auto* store = stmt.as<Store>()) note(*store->array, is_stored_);
    if (const auto* update = stmt.as<Update>()) {
      note(*update->array, is_loaded_);
      note(*update->array, is_stored_);
    }
    if (!stmt.as<Call>() || std::exchange(has_called_, true)) return;
    for (const Kernel& sub : kernel_.subs)
      for_each_stmt(sub.body, [&](const Stmt& inner) { note_accesses(inner); });
  }

  void note_failure() {
    for (std::size_t at = 0; at < to_save.size(); ++at)
      to_save[at] = is_loaded_[at] && is_stored_[at] && kernel_.arrays[at].comes_with_call();
  }

  void walk(const Block& block) {
    for (const Stmt& stmt : block) {
      if (stmt.as<If>() || stmt.as<Region>()) {
        if (may_fail(stmt)) note_failure();
        note_accesses(stmt);
        for_each_block(stmt, [&](const Block& inner) { walk(inner); });
        continue;
      }
      // In a loop, each access may precede each failure.
      bool is_failing = false;
      const std::span<const Stmt> whole(&stmt, 1);
      for_each_stmt(whole, [&](const Stmt& inner) {
        note_accesses(inner);
        is_failing |= may_fail(inner);
      });
      if (is_failing) note_failure();
    }
  }

  const Kernel& kernel_;
  std::vector<bool> is_loaded_;
  std::vector<bool> is_stored_;
  std::set<const Expr*> suspects_;
  bool subs_may_fail_ = false;
  bool has_called_ = false;
};

}  // namespace

bool may_have_changed_input(const Kernel& kernel, const std::optional<Location>& failure) {
  return StoreOrder(kernel, failure).store_may_precede_failure();
}

bool leads_to_second_run(Code code, Guess guess) {
  return code == Code::NotSupported || (guess != Guess::None && code != Code::DoesNotFit);
}

std::vector<bool> arrays_to_save(const Kernel& kernel) {
  const auto is_changed = [](const Array& array) { return array.written && array.comes_with_call(); };
  if (std::ranges::none_of(kernel.arrays, is_changed)) return std::vector<bool>(kernel.arrays.size());
  return AccessOrder(kernel).to_save;
}

std::set<Code> failures_of(const Block& block) {
  std::set<Code> codes;
  for_each_stmt(block, [&](const Stmt& stmt) {
    if (const auto* check = stmt.as<Check>()) codes.insert(check->fault->code);
  });
  return codes;
}

}  // namespace percuda::ir
