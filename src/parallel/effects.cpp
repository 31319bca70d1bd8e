#include "src/parallel/effects.hpp"

#include <algorithm>
#include <utility>

#include "src/analysis/invariants.hpp"
#include "src/analysis/uses.hpp"
#include "src/parallel/items.hpp"

namespace percuda::parallel {
namespace {

constexpr int most_nodes = 200;

bool is_too_large(const ExprPtr& expr) {
  int nodes = 0;
  ir::for_each_node(expr, [&](const ExprPtr&) { ++nodes; });
  return nodes > most_nodes;
}

ExprPtr choice(const ir::Type& type, const ExprPtr& condition, const ExprPtr& one, const ExprPtr& other) {
  return ir::same_form(*one, *other) ? one : ir::select(type, condition, one, other);
}

// Strips what gives zero or a hole for an element that is undef or past the end.
ExprPtr if_defined(const ExprPtr& expr) {
  return ir::rewrite_bottom_up(expr, [](const ExprPtr& node) {
    if (node->is(Op::FromEnd) && node->operands[0]->range.least >= 0) return node->operands[0];
    if (!node->is(Op::Select)) return node;
    const std::vector<ExprPtr>& parts = node->operands;
    if (ir::same_form(*parts[1], *parts[2])) return parts[1];
    const ExprPtr tested = tested_for_hole(*parts[0]);
    const ir::Expr& value = *ir::without_exact_conversions(parts[1]);
    const bool is_guard =
        tested ? ir::same_form(*tested, value) : parts[0]->is(Op::InBounds) && value.is(Op::Load);
    const auto* otherwise = parts[2]->as<ir::Constant>();
    const bool is_default =
        parts[2]->is(Intrinsic::FractionHole) ||
        (otherwise && (!otherwise->value.is_true() || parts[2]->range == hole_for(Holds::Integers)->range));
    return is_guard && is_default ? parts[1] : node;
  });
}

class EffectFinder {
 public:
  EffectFinder(const ir::Kernel& kernel, VariableId main, const ir::VariableSet& group,
               const ir::Dependents& slice)
      : kernel_(kernel), main_(main), group_(group), slice_(slice), unknowns_(kernel.variables.size()) {}

  std::vector<Effect> find(const Block& block) && {
    for (const ir::Access& access : ir::accesses_in(block)) {
      if (!access.is_load) written_.insert(access.origins().begin(), access.origins().end());
    }
    visit(block, {});
    return std::move(effects_);
  }

 private:
  using Values = Effect;

  ExprPtr value_of(VariableId variable, const Values& values) const {
    return values.contains(variable) ? values.at(variable) : ir::read(kernel_, variable);
  }

  // A load of an array that changes is marked with how many stores have come before it.
  ExprPtr expanded(const ExprPtr& expr, const Values& values) const {
    return ir::rewrite_bottom_up(expr, [&](const ExprPtr& node) {
      if (node->as<ir::Read>() && values.contains(*variable_of(*node))) return values.at(*variable_of(*node));
      const auto is_written = [&](ArrayId origin) { return written_.contains(origin); };
      if (!node->is(Op::Load) || std::ranges::none_of(node->operands[0]->array_type().origins, is_written))
        return node;
      return ir::make({}, node->type, Op::Load, {node->operands[0], node->operands[1], word(stores_)});
    });
  }

  ExprPtr unknown(const ir::Type& type, bool is_in_slice) {
    const ExprPtr made = ir::make({}, type, ir::Read{static_cast<VariableId>(unknowns_++)});
    return is_in_slice ? ir::make({}, type, Op::Power, {made, ir::read(kernel_, main_)}) : made;
  }

  void forget_slice(Values& values) {
    for (auto& [variable, value] : values) {
      if (slice_.contains(*value)) value = unknown(value->type, true);
    }
  }

  bool assigns_group(const Stmt& stmt) const {
    return std::ranges::any_of(ir::variables_set_in({&stmt, 1}),
                               [&](VariableId variable) { return group_.contains(variable); });
  }

  bool can_follow(const Stmt& stmt) const {
    const auto jumps = [](const Stmt& inner) {
      return inner.as<ir::For>() || inner.as<ir::Loop>() || inner.as<ir::Region>() || inner.as<ir::Leave>();
    };
    if (jumps(stmt)) return false;
    const auto* branch = stmt.as<ir::If>();
    return !branch || (!find_stmt(branch->then, jumps) && !find_stmt(branch->otherwise, jumps) &&
                       (slice_.is_read_by(stmt) || !assigns_group(stmt)));
  }

  void set(VariableId variable, const ExprPtr& value, Values& values) {
    values[variable] = is_too_large(value) ? unknown(value->type, slice_.contains(*value)) : value;
  }

  void follow(const Stmt& stmt, Values& values) {
    if (const auto* assignment = stmt.as<ir::Assign>())
      set(assignment->variable, expanded(assignment->value, values), values);
    if (target_of(stmt)) ++stores_;
    const auto* branch = stmt.as<ir::If>();
    if (!branch) return;
    const ExprPtr condition = expanded(branch->condition, values);
    Values then = values;
    Values otherwise = values;
    for (const Stmt& inner : branch->then) follow(inner, then);
    for (const Stmt& inner : branch->otherwise) follow(inner, otherwise);
    for (const VariableId variable : ir::variables_set_in({&stmt, 1}))
      set(variable,
          choice(kernel_[variable].type, condition, value_of(variable, then), value_of(variable, otherwise)),
          values);
  }

  void end_run(Values& values) {
    if (std::ranges::none_of(group_, [&](VariableId variable) { return values.contains(variable); })) return;
    Effect& effect = effects_.emplace_back();
    for (const VariableId variable : group_) {
      effect[variable] = value_of(variable, values);
      values.erase(variable);
    }
    forget_slice(values);
  }

  void visit(const Block& block, Values values) {
    for (const Stmt& stmt : block) {
      const auto reads_main = [&](const Stmt& inner) {
        return any_node(inner, [&](const ir::Expr& node) { return variable_of(node) == main_; });
      };
      if (!can_follow(stmt) || (values.contains(main_) && find_stmt({stmt}, reads_main))) end_run(values);
      if (can_follow(stmt)) {
        follow(stmt, values);
        continue;
      }
      const auto forget = [&] {
        ++stores_;
        if (assigns_group(stmt)) forget_slice(values);
        for (const VariableId variable : ir::variables_set_in({&stmt, 1})) {
          if (!group_.contains(variable))
            values[variable] = unknown(kernel_[variable].type, slice_.contains(variable));
        }
      };
      if (stmt.as<ir::For>() || stmt.as<ir::Loop>()) forget();
      // The tests that lead to the inner statements are not in their effects.
      if (slice_.contains(stmt) && assigns_group(stmt))
        effects_.push_back({{main_, unknown(kernel_[main_].type, true)}});
      ir::for_each_block(stmt, [&](const Block& inner) { visit(inner, values); });
      forget();
    }
    end_run(values);
  }

  const ir::Kernel& kernel_;
  VariableId main_;
  const ir::VariableSet& group_;
  const ir::Dependents& slice_;
  std::set<ArrayId> written_;
  std::size_t unknowns_;
  std::int64_t stores_ = 0;
  std::vector<Effect> effects_;
};

}  // namespace

std::vector<Effect> effects_on(const ir::Kernel& kernel, const Block& block, VariableId main,
                               const ir::VariableSet& group, const ir::Dependents& slice) {
  return EffectFinder(kernel, main, group, slice).find(block);
}

ExprPtr expanded_at(const Block& block, std::size_t place, ExprPtr expr,
                    const std::function<bool(VariableId)>& wanted) {
  ir::VariableSet changed;
  std::set<ArrayId> written;
  const auto is_stale = [&](const ir::Expr& node) {
    if (node.as<ir::Read>()) return changed.contains(*variable_of(node));
    return node.is(Op::Load) && std::ranges::any_of(node.operands[0]->array_type().origins,
                                                    [&](ArrayId origin) { return written.contains(origin); });
  };
  while (place-- > 0 && !is_too_large(expr)) {
    const std::span<const Stmt> stmt = std::span(block).subspan(place, 1);
    const auto* definition = stmt[0].as<ir::Assign>();
    const bool is_latest =
        definition && !changed.contains(definition->variable) && wanted(definition->variable);
    changed.merge(ir::variables_set_in(stmt));
    if (is_latest && !any_node(definition->value, is_stale))
      expr = substituted(expr, definition->variable, definition->value);
    for (const ir::Access& access : ir::accesses_in(stmt)) {
      if (!access.is_load) written.insert(access.origins().begin(), access.origins().end());
    }
  }
  return expr;
}

ExprPtr assuming(const ExprPtr& expr, const ir::Expr& condition, bool truth) {
  return ir::rewrite_bottom_up(expr, [&](const ExprPtr& node) {
    if (ir::same_form(*node, condition)) return ir::boolean(truth);
    return node->is(Op::Select) ? choice(node->type, node->operands[0], node->operands[1], node->operands[2])
                                : node;
  });
}

bool are_same_if_defined(const ExprPtr& one, const ExprPtr& other) {
  return ir::same_form(*if_defined(one), *if_defined(other));
}

ExprPtr when_changed(const ExprPtr& effect, VariableId variable, std::vector<ExprPtr>* values) {
  if (variable_of(*effect) == variable) return ir::boolean(false);
  const std::vector<ExprPtr>& parts = effect->operands;
  if (effect->is(Op::Select) && (ir::reads(parts[1], variable) || ir::reads(parts[2], variable)))
    return choice(Primitive::Bool, parts[0], when_changed(parts[1], variable, values),
                  when_changed(parts[2], variable, values));
  if (values) values->push_back(effect);
  return ir::boolean(true);
}

}  // namespace percuda::parallel
