#include "src/schedule/histograms.hpp"

#include <algorithm>
#include <optional>

#include "src/analysis/invariants.hpp"
#include "src/ir/make.hpp"
#include "src/ir/types.hpp"
#include "src/ir/walk.hpp"
#include "src/prelude/tree.hpp"
#include "src/schedule/reductions.hpp"

namespace percuda::schedule {
namespace {

using ir::ExprPtr;
using ir::Op;

using Sums = std::map<const ir::Stmt*, Contribution>;

// None unless every use of the array is a sum by one rule.
Sums sums_into(const ir::Kernel& kernel, const ir::Parallel& nest, ir::ArrayId id) {
  Sums sums;
  for (const ir::Access& access : accesses_to(id, nest.body)) {
    const ir::Update* update = access.update();
    if (!update || update->combiner != Combiner::Sum || access.origins().size() != 1) return {};
    std::optional<Contribution> sum = contribution_of(kernel, *update);
    if (!sum || !sum->checks.empty() || (!sums.empty() && sum->rule != sums.begin()->second.rule)) return {};
    sums.emplace(access.stmt, std::move(*sum));
  }
  return sums;
}

bool may_carry(const ir::Parallel& nest, const Histogram& histogram) {
  Int128 most_of_cell = 0;
  for (const auto& [old, addition] : histogram.additions) {
    if (addition.amount) most_of_cell += addition.amount->range.greatest;
  }
  bool repeats = false;
  for_each_stmt(nest.body, [&](const ir::Stmt& stmt) {
    if (!stmt.as<ir::Loop>() && !stmt.as<ir::For>()) return;
    for_each_block(stmt, [&](const ir::Block& body) {
      for (const ir::VariableId variable : variables_set_in(body))
        repeats |= histogram.additions.contains(variable);
    });
  });
  return repeats || most_of_cell * pc::most_cells_of_block > UINT32_MAX;
}

// The row and the index of the element at an offset.
std::pair<ExprPtr, ExprPtr> place_at(const ir::Kernel& kernel, ir::ArrayId array, const ExprPtr& offset,
                                     int axis) {
  const ExprPtr whole = whole_array(kernel, array);
  if (axis == 0) return {whole, offset};
  const ExprPtr length = extent(kernel, whole, axis);
  const auto [outer, index] = place_at(kernel, array, apply(Op::Quotient, {offset, length}), axis - 1);
  return {apply(Op::Row, {outer, index}), apply(Op::Remainder, {offset, length})};
}

void add_flush(ir::Kernel& kernel, Histogram& histogram, const Rule& rule, bool falls, Span span) {
  histogram.offset = add_variable(kernel, "offset", index_type(kernel));
  histogram.amount =
      add_variable(kernel, "amount", histogram.has_fractions ? ir::Primitive::F64 : ir::Primitive::U64);
  const ir::Primitive type = ir::loaded_type(rule.storage);
  const ir::VariableId old = add_variable(kernel, "old", type);
  const ExprPtr amount = convert(rule.folds[0].type, read(kernel, histogram.amount));
  Epilogue finalised =
      finalise(rule, read(kernel, old), {falls ? nullptr : amount, falls ? amount : nullptr}, span);

  const std::size_t bytes = info(rule.storage).bytes;
  const ExprPtr change =
      falls ? apply(Op::WrapSubtract, {integer(ir::Primitive::I64, 0), convert(ir::Primitive::I64, amount)})
            : amount;
  const auto [row, index] =
      place_at(kernel, histogram.array, read(kernel, histogram.offset), kernel[histogram.array].rank - 1);
  histogram.flush = {
      {span, ir::Update{Combiner::Sum, row, index, bytes == 4 || bytes == 8 ? convert(type, change) : nullptr,
                        old, std::move(finalised.checks), finalised.value}}};
}

std::optional<Histogram> histogram_in(ir::Kernel& kernel, const ir::Parallel& nest, ir::ArrayId id) {
  const Sums sums = sums_into(kernel, nest, id);
  if (sums.empty()) return std::nullopt;
  const ir::Stmt& first =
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
  Histogram histogram{id, rule.folds[0].type == ir::Primitive::F64};
  for (const auto& [stmt, sum] : sums) {
    const ExprPtr& amount = sum.terms[falls ? 1 : 0];
    histogram.additions[stmt->as<ir::Update>()->old] = {
        amount && !histogram.has_fractions ? convert(ir::Primitive::U64, amount) : amount,
        is_exact && !falls ? sum.terms[1] : nullptr};
  }
  histogram.may_carry = !histogram.has_fractions && may_carry(nest, histogram);
  add_flush(kernel, histogram, rule, falls, first.span);
  return histogram;
}

}  // namespace

std::vector<Histogram> find_histograms(ir::Kernel& kernel, const ir::Parallel& nest) {
  std::vector<Histogram> histograms;
  for (std::size_t at = 0; at < kernel.arrays.size(); ++at) {
    if (kernel.arrays[at].role != ir::Array::Role::Argument || !kernel.arrays[at].written) continue;
    if (auto found = histogram_in(kernel, nest, static_cast<ir::ArrayId>(at)))
      histograms.push_back(std::move(*found));
  }
  return histograms;
}

}  // namespace percuda::schedule
