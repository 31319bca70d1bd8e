#include "src/passes/drop_repeated_checks.hpp"

#include <optional>
#include <set>
#include <utility>

#include "src/analysis/bounds.hpp"
#include "src/analysis/uses.hpp"
#include "src/ir/make.hpp"
#include "src/ir/walk.hpp"

namespace percuda::ir {
namespace {

class RepeatDropper {
 public:
  explicit RepeatDropper(const Kernel& kernel) : kernel_(kernel), assigned_(variables_set_in(kernel.body)) {}

  void visit(Block& block, std::set<Symbol> checked) const {
    for (Stmt& stmt : std::exchange(block, {})) {
      const std::optional<Symbol> tested = tested_by(stmt);
      if (tested && !checked.insert(*tested).second) continue;
      for_each_block(stmt, [&](Block& inner) { visit(inner, checked); });
      block.push_back(std::move(stmt));
    }
  }

 private:
  std::optional<Symbol> tested_by(const Stmt& stmt) const {
    const auto* check = stmt.as<Check>();
    if (!check || !check->condition->is(Op::NotEqual)) return std::nullopt;
    const auto* other = check->condition->operands[1]->as<Constant>();
    if (!other || other->value.is_true()) return std::nullopt;

    const Expr& value = *without_exact_conversions(check->condition->operands[0]);
    const auto* whole = value.as<Extent>() ? value.operands[0]->as<WholeArray>() : nullptr;
    if (whole) return Symbol{whole->array, static_cast<std::size_t>(value.as<Extent>()->axis)};
    const auto* read = value.as<Read>();
    for (std::size_t at = 0; read && at < kernel_.inputs.size(); ++at) {
      if (kernel_.inputs[at].variable == read->variable && !assigned_.contains(read->variable))
        return Symbol{std::nullopt, at};
    }
    return std::nullopt;
  }

  const Kernel& kernel_;
  std::set<VariableId> assigned_;
};

}  // namespace

void drop_repeated_checks(Kernel& kernel) { RepeatDropper(kernel).visit(kernel.body, {}); }

}  // namespace percuda::ir
