#include "src/core/lifetimes.hpp"

namespace percuda::core {

Lifetimes::Lifetimes(const Kernel& kernel) : variables_(kernel.variables.size()) {
  for (const Input& input : kernel.inputs) mention(input.variable);
  for (const Input& axis : kernel.axes) mention(axis.variable);
  for (const std::optional<VariableId> hidden : {kernel.seed, kernel.rest, kernel.returned}) {
    if (hidden) mention(*hidden);
  }
  for (const auto& table : kernel.tables) mention(table.first);
  visit(kernel.body);
}

Lifetimes::Lifetimes(const Kernel& kernel, const Sub& sub) : variables_(kernel.variables.size()) {
  for (const VariableId parameter : sub.parameters) mention(parameter);
  visit(sub.body);
  ++now_;
  for (const VariableId result : sub.results) mention(result);
}

bool Lifetimes::lives_into(const Stmt& stmt, VariableId variable) const {
  const Stretch life = variables_[static_cast<std::size_t>(variable)];
  const int start = statements_.at(&stmt).first;
  return life.first < start && life.last > start;
}

bool Lifetimes::lives_past(const Stmt& stmt, VariableId variable) const {
  return variables_[static_cast<std::size_t>(variable)].last > statements_.at(&stmt).last;
}

void Lifetimes::mention(VariableId variable) {
  Stretch& life = variables_[static_cast<std::size_t>(variable)];
  if (life.first < 0) life.first = now_;
  life.last = now_;
}

// What lives into a loop lives through all of it.
void Lifetimes::end_loop(const Stmt& loop, int start) {
  ++now_;
  if (const auto* count = loop.as<Count>(); count && count->over) mention(count->over->as<Read>()->variable);
  for (Stretch& life : variables_) {
    if (life.first <= start && life.last > start) life.last = now_;
  }
}

void Lifetimes::visit(const Block& block) {
  for (const Stmt& stmt : block) {
    const int start = ++now_;
    for_each_node(stmt, [&](const Expr& expr) {
      if (const auto* read = expr.as<Read>()) mention(read->variable);
    });
    for (const VariableId set : variables_set_by(stmt)) mention(set);
    for (const Block* inner : blocks_of(stmt)) visit(*inner);
    if (stmt.as<Loop>() || stmt.as<Count>()) end_loop(stmt, start);
    statements_[&stmt] = {start, now_};
  }
}

}  // namespace percuda::core
