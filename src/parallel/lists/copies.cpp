#include "src/parallel/lists/copies.hpp"

#include <algorithm>

#include "src/ir/extract.hpp"
#include "src/parallel/list_uses.hpp"
#include "src/parallel/lists/classes.hpp"

namespace percuda::parallel {
namespace {

// Such a variable's one assignment comes before each read of it, and after the latest of whatever it copies.
ir::VariableSet assigned_once_in(const Block& code) {
  const ir::Liveness liveness(code);
  ir::VariableSet once;
  for (const auto& [variable, count] : count_assignments(code)) {
    if (count == 1 && !liveness.at_start_of(code).contains(variable)) once.insert(variable);
  }
  return once;
}

void drop_second_names(Block& code, const ir::VariableSet& kept) {
  ir::VariableSet once = assigned_once_in(code);
  for (const VariableId variable : kept) once.erase(variable);
  ir::Renaming first_names;
  ir::for_each_stmt(code, [&](const Stmt& stmt) {
    const ir::Perform* const maker = routine_in(stmt, Routine::NewList);
    if (maker && once.contains(*maker->result)) first_names[*maker->result] = *maker->result;
    const auto* copy = stmt.as<ir::Assign>();
    const std::optional<VariableId> source = copy ? variable_of(*copy->value) : std::nullopt;
    if (source && first_names.contains(*source) && once.contains(copy->variable))
      first_names[copy->variable] = first_names.at(*source);
  });
  erase_statements(code, [&](const Stmt& stmt) {
    return stmt.as<ir::Assign>() && first_names.contains(stmt.as<ir::Assign>()->variable);
  });
  ir::rename_variables(code, first_names);
}

// Those whose lists may come to be held by anything else.
ir::VariableSet passed_on_in(const Block& code) {
  ir::VariableSet passed;
  const auto note = [&](const ExprPtr& value) {
    if (const std::optional<VariableId> variable = variable_of(*value)) passed.insert(*variable);
  };
  ir::for_each_stmt(code, [&](const Stmt& stmt) {
    if (const auto* perform = stmt.as<ir::Perform>()) {
      if (perform->operands.size() > 1) note(perform->operands.back());
    } else {
      ir::for_each_expr(stmt, note);
    }
    ir::for_each_node(stmt, [&](const ExprPtr& node) {
      if (!loads_item(*node) && !node->is(Intrinsic::Length)) std::ranges::for_each(node->operands, note);
    });
  });
  return passed;
}

// Finds `NEW = (); push NEW, OLD`, where that is the last use of OLD.
class MoveFinder {
 public:
  explicit MoveFinder(const Block& code) : liveness_(code), passed_(passed_on_in(code)) {
    const ir::VariableSet once = assigned_once_in(code);
    std::ranges::set_intersection(once, fresh_lists_in(code), std::inserter(own_, own_.end()));
    look_in(code);
  }

  ir::Renaming moves;

 private:
  void look_in(const Block& block) {
    ir::VariableSet empty;
    for (const Stmt& stmt : block) {
      const ir::Perform* const splice = routine_in(stmt, Routine::Splice);
      const std::optional<VariableId> target = splice ? variable_of(*splice->operands[0]) : std::nullopt;
      const std::optional<VariableId> source = splice ? variable_of(*splice->operands[3]) : std::nullopt;
      if (target && source && empty.contains(*target) && source != target && own_.contains(*source) &&
          !passed_.contains(*source) && !liveness_.after(stmt).contains(*source) && is_append(*splice) &&
          splice->operands[4]->range == splice->operands[5]->range)
        moves[*target] = moves.contains(*source) ? moves.at(*source) : *source;
      if (!empty.empty()) {
        for (const auto& [read, count] : count_reads({&stmt, 1})) empty.erase(read);
      }
      const ir::Perform* const maker = routine_in(stmt, Routine::NewList);
      if (maker && own_.contains(*maker->result) && maker->operands[2]->range == ir::Range::just(0))
        empty.insert(*maker->result);
      ir::for_each_block(stmt, [&](const Block& inner) { look_in(inner); });
    }
  }

  const ir::Liveness liveness_;
  const ir::VariableSet passed_;
  ir::VariableSet own_;
};

}  // namespace

void drop_copies_of_lists(Block& code, const ir::VariableSet& kept) {
  if (fresh_lists_in(code).empty()) return;
  drop_second_names(code, kept);
  const ir::Renaming moves = MoveFinder(code).moves;
  erase_statements(code, [&](const Stmt& stmt) {
    const ir::Perform* const maker = routine_in(stmt, Routine::NewList);
    return maker && moves.contains(*maker->result);
  });
  ir::VariableSet moved;
  erase_statements(code, [&](const Stmt& stmt) {
    const ir::Perform* const splice = routine_in(stmt, Routine::Splice);
    const std::optional<VariableId> target = splice ? variable_of(*splice->operands[0]) : std::nullopt;
    return target && moves.contains(*target) && moved.insert(*target).second;
  });
  ir::rename_variables(code, moves);
}

ir::VariableSet fresh_lists_in(std::span<const Stmt> code) {
  ir::VariableSet fresh;
  ir::VariableSet others;
  ir::for_each_stmt(code, [&](const Stmt& stmt) {
    if (stmt.as<ir::Assign>() && stmt.as<ir::Assign>()->value->is(Intrinsic::NoList)) return;
    ir::for_each_variable_set(
        stmt, [&](VariableId set) { (routine_in(stmt, Routine::NewList) ? fresh : others).insert(set); });
  });
  std::erase_if(fresh, [&](VariableId variable) { return others.contains(variable); });
  return fresh;
}

}  // namespace percuda::parallel
