#include "src/parallel/definitions.hpp"

#include "src/analysis/liveness.hpp"
#include "src/analysis/uses.hpp"
#include "src/parallel/shorthand.hpp"

namespace percuda::parallel {
namespace {

constexpr std::size_t most_definitions = 48;

bool is_repeatable(const ir::Expr& node) {
  if (node.type == ir::Type{ir::Handle::List}) return node.as<ir::Read>();
  if (ir::is_fraction(node.type) || node.type == ir::Type{ir::Handle::Boxed}) return false;
  if (const auto* op = node.as<Op>()) return *op != Op::Load && *op != Op::Select;
  return !node.as<Intrinsic>() || node.is(Intrinsic::Length);
}

}  // namespace

void Definitions::pass(const Stmt& stmt) {
  const ir::VariableSet changed = ir::variables_set_in({&stmt, 1});
  bool resizes = false;
  const std::span<const Stmt> alone(&stmt, 1);
  ir::for_each_stmt(alone, [&](const Stmt& inner) {
    resizes |= inner.as<ir::Call>() || (inner.as<ir::Perform>() && !routine_in(inner, Routine::NewList));
  });
  const auto is_stale = [&](const ir::Expr& node) {
    return node.as<ir::Read>() ? changed.contains(*variable_of(node)) : resizes && node.is(Intrinsic::Length);
  };
  std::erase_if(assignments_, [&](const ir::Assign& known) {
    return changed.contains(known.variable) || any_node(known.value, is_stale);
  });

  const auto* fresh = stmt.as<ir::Assign>();
  if (!fresh ||
      any_node(fresh->value, [&](const ir::Expr& node) { return !is_repeatable(node) || is_stale(node); }))
    return;
  if (assignments_.size() == most_definitions) assignments_.erase(assignments_.begin());
  assignments_.push_back(*fresh);
}

}  // namespace percuda::parallel
