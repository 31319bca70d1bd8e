// Lowering `state`. In a running program the variable is the sub's own, as is perl's flag for its
// initialiser.

#include "src/lower/lowerer.hpp"

namespace percuda::core {

// `role` is "state" for the variable, and "once" for its flag.
ExprPtr Lowerer::state_variable(const std::string& role, const ast::Expr& target) {
  const Span span = at(target.span);
  const std::string& written = target.as<ast::Variable>()->name;
  const std::string name = role == "once" ? "$" : written;
  if (names_.outlive_calls()) {
    const Meaning meaning = look_up(role + " " + written, span);
    const auto* host = std::get_if<HostVariable>(&meaning);
    if (!host)
      not_supported(span, "`state` in a sub that is text, or twice for one name",
                    "use a variable outside the sub");
    return host_variable(host->id, name, span);
  }
  const auto [known, is_new] = state_variables_.try_emplace({&target, role});
  if (is_new)
    known->second = declare_for_call(name, name.starts_with('$')
                                               ? make_undef(span)
                                               : make(span, NewArray{.is_hash = name.starts_with('%')}));
  return make(span, Read{known->second});
}

// `value` is the initialiser, or null. Gives the variables as a list.
Pieces Lowerer::declare_state(const ast::Declaration& declaration, const ast::Expr* value, Span span) {
  const bool is_inner = frame().callee && frame().callee->is_inner;
  if (!is_plain() || is_inner) {
    not_supported(span, is_inner ? "`state` in a sub inside another" : "`state` in a grid kernel",
                  "use a variable outside the sub");
  }
  const ast::Expr& first = *declaration.targets.front();
  const ExprPtr is_set = value ? state_variable("once", first) : nullptr;
  Pieces given;
  Block initialise = builder_.capture([&] {
    if (value) assign(is_set, make_integer(span, 1), span);
  });
  Block evaluation = in_branch([&] {
    if (value) given = evaluate(*value, takes_list(first) ? Context::List : Context::Scalar);
  });

  Pieces targets;
  for (const ast::ExprPtr& target : declaration.targets) {
    if (const auto* named = target->as<ast::Variable>()) bind(named->name, state_variable("state", *target));
    add_targets(*target, targets);
  }
  if (!value) return targets;
  builder_.branch(is_set, {}, builder_.capture([&] {
    builder_.splice(std::move(initialise));
    builder_.splice(std::move(evaluation));
    assign_list(targets, std::move(given), span);
  }));
  return targets;
}

}  // namespace percuda::core
