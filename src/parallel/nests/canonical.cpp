#include "src/parallel/nests/canonical.hpp"

#include <algorithm>
#include <utility>

#include "src/analysis/counted_loop.hpp"
#include "src/analysis/invariants.hpp"
#include "src/analysis/uses.hpp"
#include "src/parallel/normalise.hpp"
#include "src/passes/prune.hpp"

namespace percuda::parallel::nests {
namespace {

constexpr int most_nodes_of_forwarded_value = 96;
constexpr Int128 greatest_step = 1 << 12;

using Values = std::map<VariableId, ExprPtr>;

bool is_cheap(const ExprPtr& value) {
  int nodes = 0;
  return !any_node(value, [&](const ir::Expr& node) {
    const bool is_dear = node.as<ir::CallBuiltin>() || node.is(Op::Power) || node.is(Op::Divide) ||
                         (divides_integers(node) && !node.operands[1]->as<ir::Constant>());
    return is_dear || ++nodes > most_nodes_of_forwarded_value;
  });
}

// They may rest on tests that the expression is no longer under.
ExprPtr without_ranges(const ExprPtr& expr) {
  return ir::rewrite_bottom_up(expr, [](const ExprPtr& node) {
    const bool is_given = node->as<ir::Constant>() || node->as<ir::Extent>() || !ir::is_discrete(node->type);
    return is_given ? node : ir::with_range(node, ir::range_of(node->type));
  });
}

// Rewrites the expressions of one place in the nest.
class Simplifier {
 public:
  Simplifier(ir::Kernel& kernel, Affine& affine, Guards& guards)
      : kernel_(kernel), affine_(affine), guards_(guards) {}

  Values values;
  bool suits = true;

  ExprPtr simplified(const ExprPtr& expr, const Scope& scope) {
    if (const std::optional<VariableId> variable = variable_of(*expr)) {
      if (const auto known = values.find(*variable); known != values.end()) return known->second;
      suits &= !std::holds_alternative<ir::ArrayType>(expr->type);
      return expr;
    }
    if (expr->is(Op::Select) || expr->is(Op::And) || expr->is(Op::Or)) return simplified_choice(expr, scope);
    std::vector<ExprPtr> operands;
    operands.reserve(expr->operands.size());
    for (const ExprPtr& operand : expr->operands) operands.push_back(simplified(operand, scope));
    if (!suits) return expr;
    if (const auto* length = expr->as<ir::Extent>()) return ir::extent(kernel_, operands[0], length->axis);
    if (expr->is(Op::Row) || expr->is(Op::Load)) {
      operands[1] = subscript(operands[0], operands[1], scope);
      if (expr->is(Op::Row)) return ir::apply(Op::Row, operands, expr->span);
    }
    if ((expr->is(Op::InBounds) || expr->is(Op::FromEnd)) &&
        guards_.require_in_bounds(operands[0], operands[1], scope))
      return expr->is(Op::InBounds) ? ir::boolean(true) : operands[0];
    if (surely_fits(*expr, operands)) return ir::boolean(true);
    if (divides_integers(*expr) && !operands[1]->as<ir::Constant>())
      operands[1] = harmless_divisor(operands[1]);
    return ir::with_operands(expr, std::move(operands));
  }

  // A statement may come to run before the check that guards it. The check still fails the offload, but till
  // then no load may go astray.
  ExprPtr subscript(const ExprPtr& array, const ExprPtr& index, const Scope& scope) {
    if (!suits) return index;
    const ExprPtr length = extent_of(kernel_, array);
    if (guards_.require_in_bounds(index, length, scope)) {
      const std::optional<ir::Polynomial> plain = affine_.polynomial_of(index);
      return plain ? affine_.to_expr(*plain) : index;
    }
    guards_.require_in_bounds(word(0), length, scope);
    const ExprPtr given = ir::convert(Primitive::I64, without_ranges(index));
    const ExprPtr is_inside =
        is_less(ir::convert(Primitive::U64, given), ir::convert(Primitive::U64, length));
    return ir::apply(Op::Select, {is_inside, given, word(0)});
  }

 private:
  ExprPtr simplified_choice(const ExprPtr& expr, const Scope& scope) {
    const ExprPtr test = simplified(expr->operands[0], scope);
    const std::optional<bool> truth = ir::constant_truth(*test);
    if (truth && expr->is(Op::Select)) return simplified(expr->operands[*truth ? 1 : 2], scope);
    if (truth) return *truth == expr->is(Op::And) ? simplified(expr->operands[1], scope) : test;
    suits &= !std::holds_alternative<ir::ArrayType>(expr->type);
    const Branches branches = affine_.branches_of(test, scope);
    std::vector<ExprPtr> operands{
        test, simplified(expr->operands[1], scope.with(expr->is(Op::Or) ? branches.fails : branches.holds))};
    if (expr->is(Op::Select)) operands.push_back(simplified(expr->operands[2], scope.with(branches.fails)));
    return ir::with_operands(expr, std::move(operands));
  }

  bool surely_fits(const ir::Expr& test, const std::vector<ExprPtr>& operands) {
    if (!test.is(Op::AddFits) && !test.is(Op::SubtractFits) && !test.is(Op::MultiplyFits)) return false;
    if (operands[0]->primitive() != Primitive::I64) return false;
    const std::optional<ir::Polynomial> result =
        affine_.polynomial_of(ir::apply(test.is(Op::MultiplyFits) ? Op::Multiply : Op::Add, operands));
    if (!result || !affine_.has_counter(*result) || result->degree() > 1) return false;
    // That bounds the parameters.
    return std::ranges::all_of(operands, [&](const ExprPtr& operand) {
      const std::optional<ir::Polynomial> part = affine_.polynomial_of(operand);
      return part && affine_.to_expr(*part);
    });
  }

  static ExprPtr harmless_divisor(const ExprPtr& divisor) {
    const ExprPtr given = without_ranges(divisor);
    const Primitive type = given->primitive();
    return ir::apply(Op::Select, {is_equal(given, ir::integer(type, 0)), ir::integer(type, 1), given});
  }

  ir::Kernel& kernel_;
  Affine& affine_;
  Guards& guards_;
};

class Canonicaliser {
 public:
  Canonicaliser(ir::Kernel& kernel, Affine& affine, Guards& guards)
      : kernel_(kernel), affine_(affine), guards_(guards), here_(kernel, affine, guards) {}

  // Such as the first value of the counter of a C-style loop.
  void know_at_start(VariableId variable, const ExprPtr& value) { here_.values[variable] = value; }

  bool suits() const { return here_.suits; }
  const ir::VariableSet& lost_counters() const { return lost_counters_; }

  Block visit(const Block& block, const Scope& scope) {
    Block out;
    for (const Stmt& stmt : block) {
      if (here_.suits) visit(stmt, scope, out);
    }
    return out;
  }

 private:
  void visit(const Stmt& stmt, const Scope& scope, Block& out) {
    if (const auto* definition = stmt.as<ir::Assign>()) {
      define(definition->variable, here_.simplified(definition->value, scope), stmt.span, out);
    } else if (const auto* store = stmt.as<ir::Store>()) {
      const ExprPtr array = here_.simplified(store->array, scope);
      const ExprPtr index = here_.subscript(array, here_.simplified(store->index, scope), scope);
      out.push_back({stmt.span, ir::Store{array, index, here_.simplified(store->value, scope)}});
    } else if (const auto* check = stmt.as<ir::Check>()) {
      visit_check(here_.simplified(check->condition, scope), scope, stmt.span, out);
    } else if (stmt.as<ir::If>()) {
      visit_branch(stmt, scope, out);
    } else if (const auto* region = stmt.as<ir::Region>()) {
      visit_region(*region, scope, stmt.span, out);
    } else if (stmt.as<ir::For>() || stmt.as<ir::Loop>()) {
      visit_loop(stmt, std::nullopt, scope, out);
    } else {
      here_.suits &= stmt.as<ir::Leave>() != nullptr;
      out.push_back(stmt);
    }
  }

  // The assignment stays, for whatever reads the variable where its value is no longer known.
  void define(VariableId variable, const ExprPtr& value, Span span, Block& out) {
    const bool is_row = std::holds_alternative<ir::ArrayType>(value->type);
    if (affine_.is_stable(value) && (is_row || is_cheap(value))) {
      here_.values[variable] = value;
    } else {
      here_.values.erase(variable);
    }
    if (!is_row) out.push_back(assign(variable, value, span));
  }

  void visit_check(const ExprPtr& condition, const Scope& scope, Span span, Block& out) {
    if (ir::constant_truth(*condition) == true) return;
    // What is always an error is there because the data keeps it from being reached.
    const Branches branches = affine_.branches_of(condition, scope);
    if (branches.is_exact && !is_under_data_) return guards_.forbid(branches.fails);
    out.push_back(bail_out_unless(condition, span));
  }

  void visit_branch(const Stmt& stmt, const Scope& scope, Block& out) {
    const ir::If& branch = *stmt.as<ir::If>();
    const ExprPtr test = here_.simplified(branch.condition, scope);
    if (const std::optional<bool> truth = ir::constant_truth(*test))
      return ir::append(out, visit(*truth ? branch.then : branch.otherwise, scope));
    const Branches branches = affine_.branches_of(test, scope);
    here_.suits &= branches.is_exact || !ir::has_loops({&stmt, 1});
    const bool was_under_data = std::exchange(is_under_data_, is_under_data_ || !branches.is_exact);
    Values first = here_.values;
    ir::If made{test, visit(branch.then, scope.with(branches.holds))};
    std::swap(first, here_.values);
    made.otherwise = visit(branch.otherwise, scope.with(branches.fails));
    is_under_data_ = was_under_data;
    for (const auto& [variable, second] : std::exchange(here_.values, {})) {
      const auto found = first.find(variable);
      if (found == first.end()) continue;
      if (ir::same_form(*found->second, *second)) {
        here_.values[variable] = found->second == second ? second : without_ranges(second);
      } else if (branches.is_exact && std::holds_alternative<Primitive>(second->type)) {
        const ExprPtr either = ir::select(second->type, test, found->second, second);
        if (is_cheap(either)) here_.values[variable] = either;
      }
    }
    out.push_back({stmt.span, std::move(made)});
  }

  void visit_region(const ir::Region& region, const Scope& scope, Span span, Block& out) {
    const Block& body = region.body;
    if (!ir::labels_left_by(body).contains(region.label)) return ir::append(out, visit(body, scope));
    if (body.back().as<ir::Loop>() || body.back().as<ir::For>()) {
      const Block before(body.begin(), body.end() - 1);
      here_.suits &= ir::labels_left_by(before).empty();
      ir::append(out, visit(before, scope));
      return visit_loop(body.back(), region.label, scope, out);
    }
    here_.suits &= !ir::has_loops(body);
    const bool was_under_data = std::exchange(is_under_data_, true);
    out.push_back({span, ir::Region{region.label, visit(body, scope)}});
    is_under_data_ = was_under_data;
    for (const VariableId variable : ir::variables_set_in(body)) here_.values.erase(variable);
  }

  // A flag that says that a row is defined is set again wherever the row is used.
  void forget_what_changes(const Block& body) {
    ir::for_each_stmt(body, [&](const Stmt& stmt) {
      ir::for_each_variable_set(stmt, [&](VariableId variable) {
        const auto known = here_.values.find(variable);
        const auto* again = stmt.as<ir::Assign>();
        if (known == here_.values.end()) return;
        if (!again || !again->value->as<ir::Constant>() || !ir::same_form(*again->value, *known->second))
          here_.values.erase(known);
      });
    });
  }

  // `for my $j (reverse ...)` counts its iterations, and starts each by taking that count from a value. Gives
  // the value, or null.
  ExprPtr top_of_reversed(const ir::CountedLoop& loop, VariableId counter, const Scope& outside) {
    Values known = here_.values;
    known[loop.counter] = ir::read(kernel_, counter);
    for (const Stmt& stmt : loop.body) {
      const auto* definition = stmt.as<ir::Assign>();
      if (!definition && !stmt.as<ir::Check>()) break;
      if (!definition || !ir::is_integer(definition->value->type)) continue;
      const ExprPtr value = known[definition->variable] =
          ir::rewrite_bottom_up(definition->value, [&](const ExprPtr& node) {
            const auto found = node->as<ir::Read>() ? known.find(*variable_of(*node)) : known.end();
            return found == known.end() ? node : found->second;
          });
      if (kernel_[definition->variable].name != kernel_[loop.counter].name || !value->is(Op::Subtract))
        continue;
      const ExprPtr& top = value->operands[0];
      const std::optional<ir::Polynomial> taken = affine_.polynomial_of(value->operands[1]);
      const bool is_reversed =
          taken && taken->stride(counter) == ir::Polynomial(1) && !ir::reads(top, counter);
      return is_reversed && affine_.polynomial_of(value) && affine_.value_of(top, outside)
                 ? affine_.to_expr(*affine_.polynomial_of(value) + ir::Polynomial(counter))
                 : nullptr;
    }
    return nullptr;
  }

  ExprPtr tidied(const ExprPtr& value) {
    const std::optional<ir::Polynomial> plain = affine_.polynomial_of(value);
    return plain ? affine_.to_expr(*plain) : value;
  }

  // The counter is the loop's variable, or its negative if the loop descends, so that the counters of a
  // triangle can be compared. With a longer step it counts the iterations.
  std::pair<ir::For, ExprPtr> counted_form(const ir::CountedLoop& loop, const ExprPtr& first,
                                           const ExprPtr& limit, const Scope& outside) {
    const VariableId counter = affine_.add_counter(kernel_[loop.counter].name);
    const ExprPtr count = ir::read(kernel_, counter);
    const auto signed_as_step = [&](const ExprPtr& value) {
      return loop.ascends ? value : minus(word(0), value);
    };
    const ExprPtr begin = signed_as_step(first);
    const ExprPtr end = plus(signed_as_step(limit), word(loop.includes_limit ? 1 : 0));
    const Int128 step = loop.ascends ? loop.step->range.least : -loop.step->range.least;
    if (step > 1) {
      const ExprPtr trips =
          ir::apply(Op::Quotient, {tidied(plus(minus(end, begin), word(step - 1))), word(step)});
      return {{counter, word(0), trips}, plus(first, times(loop.step, count))};
    }
    if (const ExprPtr top = loop.ascends ? top_of_reversed(loop, counter, outside) : nullptr)
      return {{counter, tidied(minus(begin, top)), tidied(minus(end, top))}, plus(count, top)};
    return {{counter, tidied(begin), tidied(end)}, signed_as_step(count)};
  }

  void visit_loop(const Stmt& stmt, std::optional<ir::LabelId> exit, const Scope& scope, Block& out) {
    const std::optional<ir::CountedLoop> loop = ir::as_counted(kernel_, stmt);
    here_.suits &= loop && loop->exit == exit && ir::labels_left_by(loop->body).empty() &&
                   ir::is_integer(loop->limit->type) && ir::is_integer(kernel_[loop->counter].type) &&
                   loop->step->as<ir::Constant>() &&
                   loop->step->range.within({-greatest_step, greatest_step});
    if (!here_.suits) return;
    ir::append(out, visit(loop->header, scope));
    const ExprPtr first = ir::convert(Primitive::I64, here_.simplified(loop->first, scope));
    const ExprPtr limit = ir::convert(Primitive::I64, here_.simplified(loop->limit, scope));
    here_.suits = here_.suits && affine_.value_of(first, scope) && affine_.value_of(limit, scope);
    if (!here_.suits) return;

    forget_what_changes(loop->body);
    here_.values.erase(loop->counter);
    auto [made, value] = counted_form(*loop, first, limit, scope);
    const Values outside = here_.values;
    here_.values[loop->counter] =
        ir::convert(std::get<Primitive>(kernel_[loop->counter].type), tidied(value));
    made.body = visit(loop->body, scope_of(made, scope, affine_));
    here_.values = outside;
    // Nothing sets the variable now, so this must prove to be dead.
    lost_counters_.insert(loop->counter);
    out.push_back({stmt.span, std::move(made)});
  }

  ir::Kernel& kernel_;
  Affine& affine_;
  Guards& guards_;
  Simplifier here_;
  ir::VariableSet lost_counters_;
  bool is_under_data_ = false;  // The data decides whether this place is reached.
};

void drop_dead_assignments(Block& block, const ir::VariableSet& live) {
  for (bool has_dropped = true; std::exchange(has_dropped, false);) {
    const ir::Liveness liveness(block, live);
    const std::function<Block(const Block&)> without = [&](const Block& statements) {
      Block kept;
      for (const Stmt& stmt : statements) {
        const auto* definition = stmt.as<ir::Assign>();
        const bool is_dead = definition && !liveness.after(stmt).contains(definition->variable);
        has_dropped |= is_dead;
        if (!is_dead) kept.push_back(ir::with_blocks(stmt, without));
      }
      return kept;
    };
    Block kept = without(block);
    ir::prune_branches(kept);
    block = std::move(kept);
  }
}

}  // namespace

Scope scope_of(const ir::For& loop, const Scope& outside, Affine& affine) {
  const Scope scope = outside.inside(loop.counter);
  const isl::pw_aff counter = dimension(scope.domain, outside.counters.size());
  return scope.with(scope.domain.intersect(counter.ge_set(affine.value_of(loop.begin, scope).value()))
                        .intersect(counter.lt_set(affine.value_of(loop.end, scope).value()))
                        .coalesce());
}

std::optional<Block> canonical_form(const Site& site, const Stmt& nest, const Scope& outside) {
  ir::Kernel& kernel = site.kernel;
  Block given{nest};
  nest_early_exits(given);
  Canonicaliser canonicaliser(kernel, site.affine, site.guards);
  for (const VariableId variable : ir::variables_set_in(given)) {
    if (!site.exposed.contains(variable) || !ir::is_discrete(kernel[variable].type)) continue;
    ExprPtr start = ir::read(kernel, variable);
    for (const Stmt& stmt : site.entry) {
      if (stmt.as<ir::Assign>() && stmt.as<ir::Assign>()->variable == variable)
        start = stmt.as<ir::Assign>()->value;
    }
    canonicaliser.know_at_start(
        variable, site.affine.is_stable(start) ? start : site.control.hold(ir::read(kernel, variable)));
  }
  Block block = canonicaliser.visit(given, outside);
  if (!canonicaliser.suits()) return std::nullopt;
  drop_dead_assignments(block, site.live);
  const std::map<VariableId, int> reads = count_reads(block);
  const auto is_read = [&](VariableId counter) {
    return site.live.contains(counter) || reads.contains(counter);
  };
  return std::ranges::any_of(canonicaliser.lost_counters(), is_read) ? std::nullopt : std::optional(block);
}

}  // namespace percuda::parallel::nests
