#include "src/schedule/ordered_updates.hpp"

#include <algorithm>
#include <memory>
#include <set>
#include <string>

#include "src/analysis/invariants.hpp"
#include "src/analysis/uses.hpp"
#include "src/ir/make.hpp"
#include "src/ir/types.hpp"
#include "src/ir/walk.hpp"
#include "src/passes/expand_private_updates.hpp"
#include "src/schedule/contributions.hpp"
#include "src/schedule/inspect.hpp"
#include "src/schedule/reductions.hpp"
#include "src/schedule/term_logs.hpp"

namespace percuda::schedule {
namespace {

using ir::ExprPtr;
using ir::Op;
using pc::ordered::Operation;

bool keeps_order(const ir::Kernel& kernel) { return !kernel.allows_contraction && !kernel.is_block_level(); }

// Nothing if its order never matters.
std::optional<Operation> operation_of(const ir::Kernel& kernel, const ir::Update& update) {
  if (info(update.array->array_type().storage).is_integer) return std::nullopt;
  if (update.combiner == Combiner::Sum) return Operation::Sum;
  if (update.combiner == Combiner::Product) return Operation::Product;
  const std::optional<Contribution> contribution = contribution_of(kernel, update);
  if (!contribution || contribution->rule.kind != Rule::Kind::Marked) return std::nullopt;
  return update.combiner == Combiner::Least ? Operation::Least : Operation::Greatest;
}

// A fraction is added to an integer element, or multiplies it. A boxed number may be one.
bool truncates_at_each_step(const ir::Kernel& kernel, const ir::Access& access) {
  const ir::Update* const update = access.update();
  if (!update || update->combiner > Combiner::Product ||
      !info(update->array->array_type().storage).is_integer)
    return false;
  bool has_fraction = false;
  const std::span whole(access.stmt, 1);
  ir::for_each_stmt(whole, [&](const ir::Stmt& stmt) {
    ir::for_each_node(stmt, [&](const ExprPtr& expr) {
      has_fraction |= ir::is_fraction(expr->type) || expr->type == ir::Type{ir::Handle::Boxed};
    });
  });
  return has_fraction && !contribution_of(kernel, *update);
}

bool is_extreme(std::optional<Operation> operation) {
  return operation == Operation::Least || operation == Operation::Greatest;
}

class SequenceFinder {
 public:
  SequenceFinder(const ir::Kernel& kernel, const ir::Parallel& nest, Extremes extremes)
      : kernel_(kernel), nest_(nest), extremes_(extremes), invariants_({{{}, nest}}) {
    for (const ir::Parallel::Axis& axis : nest.axes) counters_.insert(axis.counter);
    ir::for_each_stmt(nest.body, [&](const ir::Stmt& stmt) {
      if (stmt.as<ir::Loop>() || stmt.as<ir::For>()) in_loops_.merge(ir::variables_set_in({&stmt, 1}));
    });
  }

  std::optional<std::vector<TermSequence>> find() && {
    std::map<std::pair<ir::ArrayId, Operation>, std::vector<ir::Access>> groups;
    for (const ir::Access& access : ir::accesses_in(nest_.body)) {
      if (truncates_at_each_step(kernel_, access)) return std::nullopt;
      const std::optional<Operation> operation = ordered_operation(access);
      if (!operation) continue;
      if (access.origins().size() > 1) return std::nullopt;
      groups[{access.origins()[0], *operation}].push_back(access);
    }
    for (const auto& [kind, updates] : groups) {
      if (!can_be_put_off(kind.first, kind.second, updates) || !add(kind.first, kind.second, updates))
        return std::nullopt;
    }
    return std::move(found_);
  }

 private:
  std::optional<Operation> ordered_operation(const ir::Access& access) const {
    const std::optional<Operation> operation =
        access.update() ? operation_of(kernel_, *access.update()) : std::nullopt;
    return is_extreme(operation) && extremes_ == Extremes::Unordered ? std::nullopt : operation;
  }

  ExprPtr resolved(const ExprPtr& expr) const {
    const ExprPtr lifted = invariants_.lifted_over(expr, counters_);
    return lifted ? lifted : expr;
  }

  // No other use of the array may touch an element that is still waiting for its terms.
  bool can_be_put_off(ir::ArrayId array, Operation operation, const std::vector<ir::Access>& updates) const {
    return std::ranges::all_of(ir::accesses_to(array, nest_.body), [&](const ir::Access& other) {
      return ordered_operation(other) == operation ||
             std::ranges::all_of(updates, [&](const ir::Access& update) {
               return surely_differ(update.index, other.index) ||
                      surely_differ(resolved(update.index), resolved(other.index)) ||
                      surely_differ(resolved(update.array), resolved(other.array));
             });
    });
  }

  // Outside a time loop it is the host that finds the element, from a polynomial.
  bool is_known_before_nest(const ExprPtr& row, const ExprPtr& index) const {
    return row && index && is_part_of_whole_array(*row) &&
           (!is_grid(kernel_) || place_of(kernel_, fixed_for_a_cell(kernel_), *row, *index));
  }

  // One sequence for each element, if they are known and differ; else none.
  std::vector<TermSequence> by_element(const TermSequence& all,
                                       const std::vector<ir::Access>& updates) const {
    std::vector<TermSequence> sequences;
    for (std::size_t at = 0; at < updates.size(); ++at) {
      const ExprPtr row = invariants_.lifted(updates[at].array);
      const ExprPtr index = invariants_.lifted(updates[at].index);
      if (!is_known_before_nest(row, index)) return {};
      auto known = std::ranges::find_if(sequences, [&](const TermSequence& other) {
        return !surely_differ(other.index, index) && !surely_differ(other.row, row);
      });
      if (known == sequences.end())
        known = sequences.insert(known, {all.array, all.operation, all.is_single, row, index});
      if (!ir::same_form(*known->row, *row) || !ir::same_form(*known->index, *index)) return {};
      known->sites.push_back(all.sites[at]);
    }
    return sequences;
  }

  bool add(ir::ArrayId array, Operation operation, const std::vector<ir::Access>& updates) {
    TermSequence all{array, operation};
    for (const ir::Access& access : updates) {
      std::optional<Contribution> contribution = contribution_of(kernel_, *access.update());
      if (!contribution) return false;
      all.is_single |= contribution->is_single && kernel_[array].storage != Storage::F32;
      all.sites.push_back({access.update()->old, contribution->terms[0], std::move(contribution->checks)});
    }
    // An extreme has no term that changes nothing, for the cells that skip it.
    std::vector<TermSequence> sequences;
    if (!is_extreme(operation)) sequences = by_element(all, updates);
    if (sequences.empty()) sequences.push_back(std::move(all));
    for (TermSequence& sequence : sequences) {
      for (const TermSequence::Site& site : sequence.sites) sequence.repeats |= in_loops_.contains(site.old);
      found_.push_back(std::move(sequence));
    }
    return true;
  }

  const ir::Kernel& kernel_;
  const ir::Parallel& nest_;
  Extremes extremes_;
  ir::Invariants invariants_;
  ir::VariableSet counters_;
  ir::VariableSet in_loops_;
  std::vector<TermSequence> found_;
};

void check_in_nest(const ir::Kernel& kernel, ir::Parallel& nest, bool& has_checked) {
  ir::rewrite_statements(nest.body, [&](ir::Stmt stmt, ir::Block& block) {
    const auto* update = stmt.as<ir::Update>();
    if (update && is_extreme(operation_of(kernel, *update))) {
      const ExprPtr term = ir::without_exact_conversions(contribution_of(kernel, *update)->terms[0]);
      const ir::Fault fault{stmt.span, Code::Internal, {std::string(nan_in_extreme)}};
      if (ir::is_fraction(term->type) && !term->as<ir::Constant>()) {
        block.push_back(
            {stmt.span, ir::Check{apply(Op::Equal, {term, term}), std::make_shared<const ir::Fault>(fault)}});
        has_checked = true;
      }
    }
    block.push_back(std::move(stmt));
  });
}

}  // namespace

const TermSequence::Site* TermSequence::site_of(const ir::Stmt& stmt) const {
  const auto* update = stmt.as<ir::Update>();
  const auto site = update ? std::ranges::find(sites, update->old, &Site::old) : sites.end();
  return site == sites.end() ? nullptr : &*site;
}

std::optional<std::vector<TermSequence>> find_term_sequences(const ir::Kernel& kernel,
                                                             const ir::Parallel& nest, Extremes extremes) {
  if (!keeps_order(kernel)) return std::vector<TermSequence>{};
  return SequenceFinder(kernel, nest, extremes).find();
}

bool suit_time_loop(const ir::Kernel& kernel, const std::vector<TermSequence>& sequences) {
  return std::ranges::none_of(sequences, [&](const TermSequence& sequence) {
    return sequence.is_keyed() || sequence.repeats || kernel[sequence.array].storage == Storage::F16;
  });
}

bool check_extremes_for_nan(ir::Kernel& kernel) {
  bool has_checked = false;
  ir::for_each_stmt(kernel.body, [&](ir::Stmt& stmt) {
    if (auto* nest = stmt.as<ir::Parallel>(); nest && keeps_order(kernel))
      check_in_nest(kernel, *nest, has_checked);
  });
  return has_checked;
}

// In a grid, a store may simply be repeated, and so may the updates of an extreme.
std::vector<ir::ArrayId> arrays_to_restore(const ir::Kernel& kernel) {
  std::set<ir::ArrayId> arrays;
  for (const ir::Access& access : ir::accesses_in(kernel.body)) {
    const ir::Update* const update = access.update();
    const bool is_extreme =
        update && (update->combiner == Combiner::Least || update->combiner == Combiner::Greatest);
    if (is_grid(kernel) && !access.is_load && (!update || is_extreme)) continue;
    for (const ir::ArrayId origin : access.origins()) {
      if (kernel[origin].written && kernel[origin].comes_with_call()) arrays.insert(origin);
    }
  }
  return {arrays.begin(), arrays.end()};
}

// A grid stays one, so that an error still names its cell. The nests of a time loop become plain loops.
ir::Kernel for_one_thread(ir::Kernel kernel) {
  for (ir::Array& array : kernel.arrays) array.sharing = ir::Sharing::Disjoint;
  ir::expand_private_updates(kernel);
  if (is_grid(kernel)) return over_a_box(std::move(kernel));
  ir::rewrite_statements(kernel.body, [](ir::Stmt stmt, ir::Block& block) {
    auto* nest = stmt.as<ir::Parallel>();
    if (!nest) return block.push_back(std::move(stmt));
    ir::Block body = std::move(nest->body);
    for (std::size_t axis = nest->axes.size(); axis-- > 0;) {
      const auto& [counter, extent] = nest->axes[axis];
      body = {{stmt.span, ir::For{counter, ir::integer(extent->primitive(), 0), extent, std::move(body)}}};
    }
    ir::append(block, std::move(body));
  });
  return kernel;
}

// On a GPU, a time loop folds the simplest sequences between its nests.
bool keeps_order_by_itself(const ir::Kernel& kernel, bool is_for_gpu, Extremes extremes) {
  const bool may_fold = is_for_gpu && !is_grid(kernel);
  bool keeps = true;
  ir::for_each_stmt(kernel.body, [&](const ir::Stmt& stmt) {
    if (!stmt.as<ir::Parallel>()) return;
    const auto sequences = find_term_sequences(kernel, *stmt.as<ir::Parallel>(), extremes);
    keeps &= sequences && (sequences->empty() || (may_fold && suit_time_loop(kernel, *sequences)));
  });
  return keeps;
}

}  // namespace percuda::schedule
