#include "src/passes/borrow_lists.hpp"

#include <algorithm>
#include <span>

#include "src/ir/walk.hpp"

namespace percuda::ir {
namespace {

bool may_release(const Perform& perform) {
  switch (perform.routine) {
    case Routine::Set:
    case Routine::Pop:
    case Routine::Shift: return std::holds_alternative<Handle>(perform.operands.back()->type);
    case Routine::Resize:
    case Routine::Splice:
    case Routine::Repeat:
    case Routine::DeleteKey:
    case Routine::Merge: return true;
    default: return false;
  }
}

class Borrower {
 public:
  explicit Borrower(Kernel& kernel) : kernel_(kernel), counts_(count(kernel.body)) {}

  // From the last statement back, so that what later variables need is settled.
  void visit(Block& block) {
    for (std::size_t at = block.size(); at-- > 0;) {
      for_each_block(block[at], [&](Block& inner) { visit(inner); });
      const auto* assign = block[at].as<Assign>();
      if (assign && kernel_[assign->variable].owns && may_borrow(*assign, std::span(block).subspan(at + 1))) {
        kernel_[assign->variable].owns = false;
      }
    }
  }

 private:
  struct Count {
    int sets = 0;
    int reads = 0;
  };

  std::vector<Count> count(std::span<const Stmt> block) const {
    std::vector<Count> counts(kernel_.variables.size());
    for_each_stmt(block, [&](const Stmt& stmt) {
      for (const VariableId set : variables_set_by(stmt)) ++counts[index_of(set)].sets;
      for_each_node(stmt, [&](const ExprPtr& expr) {
        if (const auto* named = expr->as<Read>()) ++counts[index_of(named->variable)].reads;
      });
    });
    return counts;
  }

  bool is_input(VariableId variable) const {
    return std::ranges::count(kernel_.inputs, variable, &Input::variable) > 0;
  }

  // `rest` is what follows the assignment in its block.
  bool may_borrow(const Assign& assign, std::span<const Stmt> rest) {
    const std::size_t own = index_of(assign.variable);
    if (counts_[own].sets != 1) return false;
    const std::vector<Count> later = count(rest);
    if (later[own].reads != counts_[own].reads) return false;

    // An input stays alive in the caller. A variable that owns is itself borrowed later only if that is as
    // safe.
    if (const auto* copied = assign.value->as<Read>();
        copied && later[index_of(copied->variable)].sets == 0 &&
        (kernel_[copied->variable].owns || is_input(copied->variable))) {
      return true;
    }
    // Nothing that was alive can die, unless a list lets go of an item or an older variable of its list.
    bool is_safe = true;
    for_each_stmt(rest, [&](const Stmt& stmt) {
      is_safe &= !stmt.as<Call>() && !(stmt.as<Perform>() && may_release(*stmt.as<Perform>()));
      for (const VariableId set : variables_set_by(stmt)) {
        const std::size_t other = index_of(set);
        is_safe &=
            !kernel_[set].owns || (counts_[other].sets == 1 && later[other].reads == counts_[other].reads);
      }
    });
    return is_safe;
  }

  Kernel& kernel_;
  std::vector<Count> counts_;
};

}  // namespace

void borrow_lists(Kernel& kernel) { Borrower(kernel).visit(kernel.body); }

}  // namespace percuda::ir
