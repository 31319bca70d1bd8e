#include "src/lower/state.hpp"

#include "src/lower/lowering.hpp"

namespace percuda::core {

StateVariables::StateVariables(Lowering& all)
    : names_(all.names),
      kernel_(all.kernel),
      builder_(all.builder),
      frames_(all.frames),
      variables_(all.variables),
      expressions_(all.expressions),
      assignments_(all.assignments),
      list_assignments_(all.list_assignments) {}

// `role` is "state" for the variable, and "once" for its flag.
ExprPtr StateVariables::state_variable(const std::string& role, const ast::Expr& target) {
  const Span span = frames_.shown(target.span);
  const std::string& written = target.as<ast::Variable>()->name;
  const std::string name = role == "once" ? "$" : written;
  if (names_.are_perls()) {
    const Meaning meaning = variables_.look_up(role + " " + written, span);
    const auto* host = std::get_if<HostVariable>(&meaning);
    if (!host)
      not_supported(span, "`state` in a sub that is text, or twice for one name",
                    "use a variable outside the sub");
    return variables_.host_variable(host->id, name, span);
  }
  const auto [known, is_new] = state_variables_.try_emplace({&target, role});
  if (is_new)
    known->second = variables_.declare_for_call(
        name,
        name.starts_with('$') ? make_undef(span) : make(span, NewArray{.is_hash = name.starts_with('%')}));
  return make(span, Read{known->second});
}

// `value` is the initialiser, or null. Gives the variables as a list.
Pieces StateVariables::declare_state(const ast::Declaration& declaration, const ast::Expr* value, Span span) {
  const bool is_inner = frames_.top().callee && frames_.top().callee->is_inner;
  if (!kernel_.is_plain() || is_inner) {
    not_supported(span, is_inner ? "`state` in a sub inside another" : "`state` in a grid kernel",
                  "use a variable outside the sub");
  }
  const ast::Expr& first = *declaration.targets.front();
  const ExprPtr is_set = value ? state_variable("once", first) : nullptr;
  Pieces given;
  Block initialise = builder_.capture([&] {
    if (value) assignments_.assign(is_set, make_integer(span, 1), span);
  });
  Block evaluation = frames_.in_branch([&] {
    const Restore once(frames_.top().state_depth, frames_.top().branch_depth);
    if (value) given = expressions_.evaluate(*value, takes_list(first) ? Context::List : Context::Scalar);
  });

  Pieces targets;
  for (const ast::ExprPtr& target : declaration.targets) {
    if (const auto* named = target->as<ast::Variable>())
      frames_.bind(named->name, state_variable("state", *target));
    list_assignments_.add_targets(*target, targets);
  }
  if (!value) return targets;
  builder_.branch(is_set, {}, builder_.capture([&] {
    builder_.splice(std::move(initialise));
    builder_.splice(std::move(evaluation));
    list_assignments_.assign_list(targets, std::move(given), span);
  }));
  return targets;
}

}  // namespace percuda::core
