#include "src/core/input_uses.hpp"

#include <algorithm>
#include <set>
#include <utility>

namespace percuda::core {
namespace {

class UseFinder {
 public:
  explicit UseFinder(const Kernel& kernel) : held_(kernel.variables.size()), uses_(kernel.inputs.size()) {
    for (std::size_t input = 0; input < kernel.inputs.size(); ++input) {
      held_by(kernel.inputs[input].variable).insert({input, 0});
    }
    do {
      grew_ = false;
      visit(kernel.body);
    } while (grew_);
  }

  std::vector<InputUse> uses() && { return std::move(uses_); }

 private:
  // Inputs, each with the number of subscripts applied so far.
  using Parts = std::set<std::pair<std::size_t, int>>;
  // `$row = $row->[0]` in a loop would go down for ever.
  static constexpr int deepest = 16;

  Parts& held_by(VariableId variable) { return held_[static_cast<std::size_t>(variable)]; }

  Parts visit(const Expr& expr) {
    if (const auto* read = expr.as<Read>()) return held_by(read->variable);
    std::vector<Parts> operands;
    operands.reserve(expr.operands.size());
    for (const ExprPtr& operand : expr.operands) operands.push_back(visit(*operand));

    Parts parts;
    if (expr.is_part() || expr.is(Form::Length)) {
      for (const auto& [input, depth] : operands.front()) {
        uses_[input].rank = std::max(uses_[input].rank, depth + 1);
        if (expr.is_part() && depth < deepest) parts.insert({input, depth + 1});
      }
    } else if (expr.is(Form::Sample)) {
      for (const auto& [input, depth] : operands.front()) {
        uses_[input].rank = std::max(uses_[input].rank, depth + static_cast<int>(operands.size()) - 1);
      }
    } else if (expr.as<Form>() && !expr.is(Form::MayBeSame)) {
      for (std::size_t at = expr.is(Form::Choice) ? 1 : 0; at < operands.size(); ++at) {
        parts.merge(operands[at]);
      }
    }
    return parts;
  }

  void note_edit(const Edit& edit) {
    const auto use_as_array = [&](const Expr& array, bool writes) {
      for (const auto& [input, depth] : visit(array)) {
        uses_[input].rank = std::max(uses_[input].rank, depth + 1);
        uses_[input].written |= writes;
      }
    };
    use_as_array(*edit.operands.front(), true);
    if (edit.how == Edit::How::Append) use_as_array(*edit.operands.back(), false);
  }

  void visit(const Block& block) {
    for (const Stmt& stmt : block) {
      Parts last;
      for (const ExprPtr& expr : expressions_of(stmt)) last = visit(*expr);
      if (const auto* edit = stmt.as<Edit>()) note_edit(*edit);
      if (const auto* assign = stmt.as<Assign>()) {
        for (const auto& part : last) grew_ |= held_by(assign->variable).insert(part).second;
      } else if (stmt.as<Store>() || (stmt.as<BlockCall>() && stmt.as<BlockCall>()->is_atomic())) {
        for (const auto& part : last) uses_[part.first].written = true;
      }
      for (const Block* inner : blocks_of(stmt)) visit(*inner);
    }
  }

  std::vector<Parts> held_;
  std::vector<InputUse> uses_;
  bool grew_ = false;
};

}  // namespace

std::vector<InputUse> find_input_uses(const Kernel& kernel) { return UseFinder(kernel).uses(); }

}  // namespace percuda::core
