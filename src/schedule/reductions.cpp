#include "src/schedule/reductions.hpp"

#include <algorithm>
#include <map>
#include <string>

#include "src/analysis/invariants.hpp"
#include "src/ir/make.hpp"
#include "src/ir/types.hpp"
#include "src/ir/walk.hpp"

namespace percuda::schedule {
namespace {

using ir::ExprPtr;
using ir::Op;

// An element, with the Updates of it that follow one rule.
struct Accumulator {
  ExprPtr array;
  ExprPtr index;
  Rule rule;
  Span span;
  std::map<ir::VariableId, Contribution> updates;  // By their `old`.
};

// Totals are finalised one after another, whatever the order of their updates was.
bool finalise_in_any_order(const std::vector<Accumulator>& accumulators) {
  return std::ranges::all_of(accumulators, [&](const Accumulator& one) {
    return std::ranges::all_of(accumulators, [&](const Accumulator& other) {
      return one.rule.folds[0].combiner == other.rule.folds[0].combiner ||
             surely_differ(one.index, other.index) || surely_differ(one.array, other.array);
    });
  });
}

class Privatiser {
 public:
  Privatiser(ir::Kernel& kernel, ir::Parallel& nest) : kernel_(kernel), nest_(nest) {}

  Reductions run() && {
    // The update of a value reads its definedness, until it has been replaced.
    for (const ir::Array::Role role : {ir::Array::Role::Argument, ir::Array::Role::Definedness}) {
      for (std::size_t at = 0; at < kernel_.arrays.size(); ++at) {
        if (kernel_.arrays[at].role != role || !kernel_.arrays[at].written) continue;
        for (const Accumulator& accumulator : accumulators_in(static_cast<ir::ArrayId>(at)))
          privatise(accumulator);
      }
    }
    ir::Block body;
    for (const Reduction& reduction : found_.all)
      body.push_back({{}, ir::Assign{reduction.part, reduction.fold.identity()}});
    append(body, std::move(nest_.body));
    nest_.body = std::move(body);
    return std::move(found_);
  }

 private:
  // None unless every use of the array can be put off.
  std::vector<Accumulator> accumulators_in(ir::ArrayId id) const {
    const ir::Invariants invariants({{{}, nest_}});
    std::vector<Accumulator> accumulators;
    for (const ir::Access& access : accesses_to(id, nest_.body)) {
      const ir::Update* update = access.update();
      const ExprPtr array = invariants.lifted(access.array);
      const ExprPtr index = invariants.lifted(access.index);
      if (!update || !array || !index || !is_part_of_whole_array(*array)) return {};
      std::optional<Contribution> contribution = contribution_of(kernel_, *update);
      if (!contribution) return {};
      auto known = std::ranges::find_if(accumulators, [&](const Accumulator& other) {
        return other.rule == contribution->rule && same_form(*other.array, *array) &&
               same_form(*other.index, *index);
      });
      if (known == accumulators.end()) {
        known = accumulators.insert(known, {array, index, contribution->rule, access.stmt->span});
      }
      known->updates.emplace(update->old, std::move(*contribution));
    }
    return finalise_in_any_order(accumulators) ? accumulators : std::vector<Accumulator>{};
  }

  // Gains or losses that cannot reach 2**63 need no cap.
  Fold fold_for(const Accumulator& accumulator, std::size_t term) const {
    if (accumulator.rule.kind != Rule::Kind::ExactSum || has_loops(nest_.body))
      return accumulator.rule.folds[term];
    double most = 0;
    for (const auto& [old, contribution] : accumulator.updates) {
      if (contribution.terms[term]) most += static_cast<double>(contribution.terms[term]->range.greatest);
    }
    for (const ir::Parallel::Axis& axis : nest_.axes)
      most *= static_cast<double>(axis.extent->range.greatest);
    return most < 0x1p63 ? Fold{Combiner::Sum, ir::Primitive::I64} : accumulator.rule.folds[term];
  }

  void privatise(const Accumulator& accumulator) {
    const std::string name = kernel_[accumulator.array->array_type().origins[0]].name;
    std::vector<std::optional<Reduction>> by_term(accumulator.rule.folds.size());
    rewrite_statements(nest_.body, [&](ir::Stmt stmt, ir::Block& block) {
      const auto* update = stmt.as<ir::Update>();
      if (!update || !accumulator.updates.contains(update->old)) return block.push_back(std::move(stmt));
      const Contribution& contribution = accumulator.updates.at(update->old);
      append(block, contribution.checks);
      for (std::size_t at = 0; at < by_term.size(); ++at) {
        if (!contribution.terms[at]) continue;
        const Fold fold = fold_for(accumulator, at);
        if (!by_term[at]) {
          by_term[at] =
              found_.all.emplace_back(Reduction{fold, add_variable(kernel_, name + "_part", fold.type),
                                                add_variable(kernel_, name + "_total", fold.type)});
        }
        const ir::VariableId part = by_term[at]->part;
        block.push_back({stmt.span, ir::Assign{part, fold(read(kernel_, part),
                                                          convert(fold.type, contribution.terms[at]))}});
      }
    });
    add_epilogue(accumulator, by_term);
  }

  // An element that does not exist was not updated, or a cell has failed.
  void add_epilogue(const Accumulator& accumulator, const std::vector<std::optional<Reduction>>& by_term) {
    std::vector<ExprPtr> totals;
    totals.reserve(by_term.size());
    for (const auto& reduction : by_term) {
      const ir::Primitive type = accumulator.rule.folds[totals.size()].type;
      totals.push_back(reduction ? convert(type, read(kernel_, reduction->total)) : nullptr);
    }
    const auto& [array, index, rule, span, updates] = accumulator;
    Epilogue finalised = finalise(rule, apply(Op::Load, {array, index}), totals, span);
    finalised.checks.push_back({span, ir::Store{array, index, finalised.value}});
    found_.epilogue.push_back(
        {span, ir::If{element_exists(kernel_, array, index), std::move(finalised.checks)}});
  }

  ir::Kernel& kernel_;
  ir::Parallel& nest_;
  Reductions found_;
};

}  // namespace

bool surely_differ(const ExprPtr& one, const ExprPtr& other) {
  if (is_integer(one->type)) return overlap(one->range, other->range).empty();
  return one->is(Op::Row) && other->is(Op::Row) &&
         (surely_differ(one->operands[0], other->operands[0]) ||
          surely_differ(one->operands[1], other->operands[1]));
}

bool is_part_of_whole_array(const ir::Expr& array) {
  return array.is(Op::Row) ? is_part_of_whole_array(*array.operands[0])
                           : array.as<ir::WholeArray>() != nullptr;
}

bool Reductions::round() const {
  return std::ranges::any_of(all, [](const Reduction& reduction) { return reduction.fold.rounds(); });
}

ExprPtr element_exists(const ir::Kernel& kernel, const ExprPtr& array, const ExprPtr& index) {
  const ExprPtr length = extent(kernel, array);
  ExprPtr exists = apply(Op::Less, {convert(length->primitive(), index), length});
  if (const auto* known = index->as<ir::Constant>(); !known || known->value.as_integer() < 0) {
    exists = apply(Op::And, {apply(Op::LessEqual, {integer(index->primitive(), 0), index}), exists});
  }
  if (!array->is(Op::Row)) return exists;
  return apply(Op::And, {element_exists(kernel, array->operands[0], array->operands[1]), exists});
}

Reductions privatise_reductions(ir::Kernel& kernel, ir::Parallel& nest) {
  bool has_updates = false;
  for_each_stmt(nest.body, [&](const ir::Stmt& stmt) { has_updates |= stmt.as<ir::Update>() != nullptr; });
  return has_updates ? Privatiser(kernel, nest).run() : Reductions{};
}

}  // namespace percuda::schedule
