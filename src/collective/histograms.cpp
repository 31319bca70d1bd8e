#include "src/collective/histograms.hpp"

#include <algorithm>
#include <optional>

#include "src/collective/invariants.hpp"
#include "src/collective/reductions.hpp"
#include "src/ir/make.hpp"
#include "src/ir/types.hpp"
#include "src/ir/walk.hpp"
#include "src/prelude/tree.hpp"

namespace percuda::ir {
namespace {

using Sums = std::map<const Stmt*, Contribution>;

// None unless every use of the array is a sum by one rule.
Sums sums_into(const Kernel& kernel, const Parallel& nest, ArrayId id) {
  Sums sums;
  for (const Access& access : accesses_to(id, nest.body)) {
    const Update* update = access.update();
    if (!update || update->combiner != Combiner::Sum || access.origins().size() != 1) return {};
    std::optional<Contribution> sum = contribution_of(kernel, *update);
    if (!sum || !sum->checks.empty() || (!sums.empty() && sum->rule != sums.begin()->second.rule)) return {};
    sums.emplace(access.stmt, std::move(*sum));
  }
  return sums;
}

bool may_carry(const Parallel& nest, const Histogram& histogram) {
  Int128 most_of_cell = 0;
  for (const auto& [old, addition] : histogram.additions) {
    if (addition.amount) most_of_cell += addition.amount->range.greatest;
  }
  bool repeats = false;
  for_each_stmt(nest.body, [&](const Stmt& stmt) {
    if (!stmt.as<Loop>() && !stmt.as<For>()) return;
    for_each_block(stmt, [&](const Block& body) {
      for (const VariableId variable : variables_set_in(body))
        repeats |= histogram.additions.contains(variable);
    });
  });
  return repeats || most_of_cell * pc::most_cells_of_block > UINT32_MAX;
}

// The row and the index of the element at an offset.
std::pair<ExprPtr, ExprPtr> place_at(const Kernel& kernel, ArrayId array, const ExprPtr& offset, int axis) {
  const ExprPtr whole = whole_array(kernel, array);
  if (axis == 0) return {whole, offset};
  const ExprPtr length = extent(kernel, whole, axis);
  const auto [outer, index] = place_at(kernel, array, apply(Op::Quotient, {offset, length}), axis - 1);
  return {apply(Op::Row, {outer, index}), apply(Op::Remainder, {offset, length})};
}

void add_flush(Kernel& kernel, Histogram& histogram, const Rule& rule, bool falls, Span span) {
  histogram.offset = add_variable(kernel, "offset", index_type(kernel));
  histogram.amount =
      add_variable(kernel, "amount", histogram.has_fractions ? Primitive::F64 : Primitive::U64);
  const Primitive type = loaded_type(rule.storage);
  const VariableId old = add_variable(kernel, "old", type);
  const ExprPtr amount = convert(rule.folds[0].type, read(kernel, histogram.amount));
  Settlement settled =
      settle(rule, read(kernel, old), {falls ? nullptr : amount, falls ? amount : nullptr}, span);

  const std::size_t bytes = info(rule.storage).bytes;
  const ExprPtr change =
      falls ? apply(Op::WrapSubtract, {integer(Primitive::I64, 0), convert(Primitive::I64, amount)}) : amount;
  const auto [row, index] =
      place_at(kernel, histogram.array, read(kernel, histogram.offset), kernel[histogram.array].rank - 1);
  histogram.flush = {
      {span, Update{Combiner::Sum, row, index, bytes == 4 || bytes == 8 ? convert(type, change) : nullptr,
                    old, std::move(settled.checks), settled.value}}};
}

std::optional<Histogram> histogram_in(Kernel& kernel, const Parallel& nest, ArrayId id) {
  const Sums sums = sums_into(kernel, nest, id);
  if (sums.empty()) return std::nullopt;
  const Stmt& first =
      *std::ranges::min_element(sums, {}, [](const auto& sum) { return sum.first->span.begin; })->first;
  const Rule& rule = sums.at(&first).rule;
  const bool is_exact = rule.kind == Rule::Kind::ExactSum;
  const auto ever_has = [&](int term) {
    return std::ranges::any_of(sums, [&](const auto& sum) { return sum.second.terms[term] != nullptr; });
  };
  // With its gains put off, a narrow or unsigned element could leave its range on the way.
  const bool has_room = rule.storage == Storage::I64 || rule.storage == Storage::I128;
  if (is_exact && ever_has(0) && ever_has(1) && !has_room) return std::nullopt;

  const bool falls = !ever_has(0);
  Histogram histogram{id, rule.folds[0].type == Primitive::F64};
  for (const auto& [stmt, sum] : sums) {
    const ExprPtr& amount = sum.terms[falls ? 1 : 0];
    histogram.additions[stmt->as<Update>()->old] = {
        amount && !histogram.has_fractions ? convert(Primitive::U64, amount) : amount,
        is_exact && !falls ? sum.terms[1] : nullptr};
  }
  histogram.may_carry = !histogram.has_fractions && may_carry(nest, histogram);
  add_flush(kernel, histogram, rule, falls, first.span);
  return histogram;
}

}  // namespace

std::vector<Histogram> find_histograms(Kernel& kernel, const Parallel& nest) {
  std::vector<Histogram> histograms;
  for (std::size_t at = 0; at < kernel.arrays.size(); ++at) {
    if (kernel.arrays[at].role != Array::Role::Argument || !kernel.arrays[at].written) continue;
    if (auto found = histogram_in(kernel, nest, static_cast<ArrayId>(at)))
      histograms.push_back(std::move(*found));
  }
  return histograms;
}

}  // namespace percuda::ir
