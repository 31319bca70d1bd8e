#include "src/parallel/nests/expressions.hpp"

#include <isl/constraint.h>

#include <algorithm>
#include <memory>
#include <numeric>
#include <vector>

#include "src/analysis/invariants.hpp"

namespace percuda::parallel::nests {
namespace {

using Combine = ExprPtr (*)(const ExprPtr&, const ExprPtr&);

ExprPtr combined(const std::vector<ExprPtr>& values, Combine combine) {
  std::vector<ExprPtr> distinct;
  for (const ExprPtr& value : values) {
    if (std::ranges::none_of(distinct, [&](const ExprPtr& known) { return ir::same_form(*known, *value); }))
      distinct.push_back(value);
  }
  if (distinct.empty()) fail(Code::Internal, "internal error: a loop of a nest has no bound");
  return std::accumulate(distinct.begin() + 1, distinct.end(), distinct.front(), combine);
}

ExprPtr as_truth(const ExprPtr& value) {
  return value->as<ir::Constant>() ? ir::boolean(value->range.least != 0) : as_type(Primitive::Bool, value);
}

ExprPtr operation(isl_ast_expr_op_type type, const std::vector<ExprPtr>& of) {
  switch (type) {
    case isl_ast_expr_op_and:
    case isl_ast_expr_op_and_then: return both(as_truth(of[0]), as_truth(of[1]));
    case isl_ast_expr_op_or:
    case isl_ast_expr_op_or_else: return ir::apply(Op::Or, {as_truth(of[0]), as_truth(of[1])});
    case isl_ast_expr_op_max: return combined(of, larger);
    case isl_ast_expr_op_min: return combined(of, smaller);
    case isl_ast_expr_op_minus: return minus(word(0), of[0]);
    case isl_ast_expr_op_add: return plus(of[0], of[1]);
    case isl_ast_expr_op_sub: return minus(of[0], of[1]);
    case isl_ast_expr_op_mul: return times(of[0], of[1]);
    case isl_ast_expr_op_div:
    case isl_ast_expr_op_pdiv_q: return ir::apply(Op::Quotient, of);
    case isl_ast_expr_op_fdiv_q:
      return ir::apply(Op::Quotient, {minus(of[0], ir::apply(Op::Modulo, of)), of[1]});
    case isl_ast_expr_op_pdiv_r:
    case isl_ast_expr_op_zdiv_r: return ir::apply(Op::Remainder, of);
    case isl_ast_expr_op_cond:
    case isl_ast_expr_op_select: return ir::apply(Op::Select, {as_truth(of[0]), of[1], of[2]});
    case isl_ast_expr_op_eq: return is_equal(of[0], of[1]);
    case isl_ast_expr_op_le: return is_at_most(of[0], of[1]);
    case isl_ast_expr_op_lt: return is_less(of[0], of[1]);
    case isl_ast_expr_op_ge: return is_at_most(of[1], of[0]);
    case isl_ast_expr_op_gt: return is_less(of[1], of[0]);
    default: fail(Code::Internal, "internal error: isl made an expression of an unknown kind");
  }
}

struct Limits {
  std::vector<isl::pw_aff> lower;
  std::vector<isl::pw_aff> upper;
};

// Of a set of one dimension.
Limits limits_of(const isl::basic_set& part) {
  const std::unique_ptr<isl_constraint_list, decltype(&isl_constraint_list_free)> constraints(
      isl_basic_set_get_constraint_list(part.get()), isl_constraint_list_free);
  if (!constraints) isl::exception::throw_last_error(part.ctx());
  Limits limits;
  for (int at = 0; at < isl_constraint_list_size(constraints.get()); ++at) {
    const std::unique_ptr<isl_constraint, decltype(&isl_constraint_free)> one(
        isl_constraint_list_get_at(constraints.get(), at), isl_constraint_free);
    if (isl_constraint_involves_dims(one.get(), isl_dim_set, 0, 1) != isl_bool_true) continue;
    const isl::pw_aff bound =
        isl::manage(isl_aff_project_domain_on_params(isl_constraint_get_bound(one.get(), isl_dim_set, 0)));
    const bool is_equality = isl_constraint_is_equality(one.get()) == isl_bool_true;
    const bool is_lower = isl_constraint_is_lower_bound(one.get(), isl_dim_set, 0) == isl_bool_true;
    if (is_equality || is_lower) limits.lower.push_back(bound.ceil());
    if (is_equality || !is_lower) limits.upper.push_back(bound.floor());
  }
  return limits;
}

}  // namespace

ExprPtr to_expr(const ir::Kernel& kernel, const isl::ast_expr& expr, const Iterators& iterators) {
  if (expr.isa<isl::ast_expr_int>()) return word(expr.as<isl::ast_expr_int>().val().num_si());
  if (expr.isa<isl::ast_expr_id>()) {
    const isl::id id = expr.as<isl::ast_expr_id>().id();
    const auto iterator = iterators.find(id.name());
    return iterator == iterators.end() ? ir::read(kernel, variable_named(id)) : iterator->second;
  }
  const auto applied = expr.as<isl::ast_expr_op>();
  std::vector<ExprPtr> operands;
  operands.reserve(applied.n_arg());
  for (int at = 0; at < static_cast<int>(applied.n_arg()); ++at)
    operands.push_back(to_expr(kernel, applied.arg(at), iterators));
  return operation(isl_ast_expr_op_get_type(expr.get()), operands);
}

ExprPtr test_of(const ir::Kernel& kernel, const isl::set& parameters, const isl::set& context) {
  const isl::set rest = parameters.gist(context).coalesce();
  if (isl_set_plain_is_universe(rest.get()) == isl_bool_true) return ir::boolean(true);
  return as_truth(to_expr(
      kernel,
      isl::ast_build::from_context(context.intersect(isl::set::universe(rest.space()))).expr_from(rest)));
}

ExprPtr value_of(const ir::Kernel& kernel, const isl::pw_aff& value, const isl::set& context) {
  const isl::set known = isl::set::universe(context.intersect(value.domain()).space());
  return to_expr(kernel, isl::ast_build::from_context(known).expr_from(value));
}

Interval interval_of(const ir::Kernel& kernel, const isl::set& points, std::size_t dimension,
                     const isl::set& context) {
  const isl::set line = shadow_along(points.intersect_params(context), dimension);
  Interval interval{word(0), word(-1), isl::set::universe(line.space())};
  std::vector<ExprPtr> firsts;
  std::vector<ExprPtr> lasts;
  const auto to_exprs = [&](const std::vector<isl::pw_aff>& bounds) {
    std::vector<ExprPtr> values;
    values.reserve(bounds.size());
    for (const isl::pw_aff& bound : bounds) values.push_back(value_of(kernel, bound, context));
    return values;
  };
  line.foreach_basic_set([&](const isl::basic_set& part) {
    if (part.is_empty()) return;
    const Limits limits = limits_of(part);
    firsts.push_back(combined(to_exprs(limits.lower), larger));
    lasts.push_back(combined(to_exprs(limits.upper), smaller));
    if (line.n_basic_set() == 1)
      interval.known =
          isl::manage(isl_basic_set_drop_constraints_not_involving_dims(part.copy(), isl_dim_set, 0, 1));
  });
  if (firsts.empty()) return interval;
  return {combined(firsts, smaller), combined(lasts, larger), interval.known};
}

}  // namespace percuda::parallel::nests
