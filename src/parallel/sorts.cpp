#include "src/parallel/sorts.hpp"

#include <algorithm>

#include "src/analysis/uses.hpp"
#include "src/parallel/shorthand.hpp"

namespace percuda::parallel {
namespace {

using Statements = std::span<const Stmt>;

bool is_scalar_work(const Stmt& stmt) { return stmt.as<ir::Assign>() || stmt.as<ir::Check>(); }

// Moves past the next statement that is more than scalar work, and gives it.
const Stmt* take_next(Statements& rest) {
  const auto next = std::ranges::find_if_not(rest, is_scalar_work);
  if (next == rest.end()) return nullptr;
  rest = {next + 1, rest.end()};
  return &*next;
}

const ir::Perform* take_routine(Statements& rest, Routine routine) {
  const Stmt* next = take_next(rest);
  return next ? routine_in(*next, routine) : nullptr;
}

bool rounds(const ir::Expr& node) {
  return node.is(Op::Convert) && node.type == ir::Type{Primitive::F32} && !ir::is_exact_conversion(node);
}

// The vector whose elements the loop puts in the list, as they are.
std::optional<ArrayId> vector_copied_to(VariableId list, const Stmt* loop) {
  const auto* copying = loop ? loop->as<ir::For>() : nullptr;
  const ir::Perform* set =
      copying && !copying->body.empty() ? routine_in(copying->body.back(), Routine::Set) : nullptr;
  if (!set || variable_of(*set->operands[0]) != list) return std::nullopt;
  if (find_stmt(copying->body, [](const Stmt& stmt) { return any_node(stmt, rounds); })) return std::nullopt;
  std::optional<ArrayId> source;
  for (const Stmt& stmt : copying->body) {
    ir::for_each_node(stmt, [&](const ExprPtr& node) {
      if (node->is(Op::Load) && node->operands[0]->as<ir::WholeArray>())
        source = node->operands[0]->as<ir::WholeArray>()->array;
    });
  }
  return source;
}

// The vector that the loop fills from the list. Only a Refill has such a test before it.
std::optional<ArrayId> vector_refilled_by(const Stmt* loop, VariableId list, const Stmt* before) {
  const auto* copying = loop ? loop->as<ir::For>() : nullptr;
  const auto* store = copying && !copying->body.empty() ? copying->body.back().as<ir::Store>() : nullptr;
  const auto* test = before->as<ir::Check>();
  const auto is_length = [&](const ir::Expr& node) {
    return node.is(Intrinsic::Length) && variable_of(*node.operands[0]) == list;
  };
  if (!store || !store->array->as<ir::WholeArray>() || !test || test->fault->code != Code::OutOfRange ||
      !test->condition->is(Op::Equal) || !any_node(test->condition, is_length))
    return std::nullopt;
  return store->array->as<ir::WholeArray>()->array;
}

Planned sorting(const ir::Kernel& host, ArrayId values, ir::Array target, Source source, const Stmt& sort) {
  Planned planned{{.kind = Offload::Kind::Sort,
                   .arrays = {host[values], std::move(target)},
                   .sources = {TypedArray{values}, std::move(source)}}};
  planned.offload.arrays[0].written = false;
  planned.offload.arrays[1].written = true;
  planned.offload.control = {.name = host.name, .span = sort.span};
  planned.offload.control.body = {
      {sort.span, ir::Perform{Routine::SortArray, {word(0), word(1), sort.as<ir::Perform>()->operands[1]}}}};
  planned.has_inner_loops = true;
  return planned;
}

}  // namespace

std::optional<SortPlan> plan_sort(const ir::Kernel& host, Statements statements,
                                  const ir::Liveness& liveness) {
  const ir::Perform* made = routine_in(statements.front(), Routine::NewList);
  if (!made || made->operands[2]->range != ir::Range::just(0)) return std::nullopt;
  VariableId list = made->result.value();
  Statements rest = statements.subspan(1);
  for (; !rest.empty() && rest[0].as<ir::Assign>() && variable_of(*rest[0].as<ir::Assign>()->value) == list;
       rest = rest.subspan(1))
    list = rest[0].as<ir::Assign>()->variable;
  const Statements making(statements.begin(), rest.begin());
  const ir::Perform* copy = take_routine(rest, Routine::NewList);
  const std::optional<ArrayId> values =
      copy ? vector_copied_to(copy->result.value(), take_next(rest)) : std::nullopt;
  const ir::Perform* append = values ? take_routine(rest, Routine::Splice) : nullptr;
  const ir::Perform* sort = append ? take_routine(rest, Routine::Sort) : nullptr;
  if (!sort || variable_of(*append->operands[0]) != list ||
      variable_of(*append->operands[3]) != copy->result || variable_of(*sort->operands[0]) != list)
    return std::nullopt;

  const Statements sorted(statements.begin(), rest.begin());
  const auto leaves_nothing = [&](Statements all) {
    return std::ranges::all_of(ir::variables_set_in(all),
                               [&](VariableId set) { return !liveness.after(all.back()).contains(set); });
  };
  const Stmt* next = take_next(rest);
  const Statements refilled(statements.begin(), rest.begin());
  const std::optional<ArrayId> target = next ? vector_refilled_by(next, list, next - 1) : std::nullopt;
  const auto is_check = [](const Stmt& stmt) { return stmt.as<ir::Check>() != nullptr; };
  if (target && leaves_nothing(refilled) && std::ranges::count_if(refilled, is_check) == 1)
    return SortPlan{refilled.size(),
                    {},
                    sorting(host, *values, host[*target], TypedArray{*target}, sorted.back()),
                    {refilled.begin(), refilled.end()}};

  const auto holds = static_cast<Holds>(made->operands[0]->range.least);
  if (holds > Holds::Fractions || !leaves_nothing(sorted.subspan(making.size())) ||
      std::ranges::any_of(sorted, is_check))
    return std::nullopt;
  const ir::Array items{"", ir::Array::Role::Argument, holds == Holds::Integers ? Storage::I64 : Storage::F64,
                        1};
  SortPlan plan{sorted.size(),
                {making.begin(), making.end()},
                sorting(host, *values, items, ListOutput{{0}, holds, true}, sorted.back()),
                {making.end(), sorted.end()}};
  plan.planned.operands = {ir::read(host, list)};
  plan.planned.offload.operands = 1;
  return plan;
}

}  // namespace percuda::parallel
