#include "src/passes/inspector.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <variant>

#include "src/analysis/invariants.hpp"
#include "src/analysis/liveness.hpp"
#include "src/ir/make.hpp"
#include "src/ir/types.hpp"
#include "src/ir/verify.hpp"
#include "src/ir/walk.hpp"
#include "src/passes/element_offsets.hpp"
#include "src/passes/instrument.hpp"
#include "src/passes/slice.hpp"

namespace percuda::ir {
namespace {

enum class Plain { Read, Write };
using Use = std::variant<Plain, Combiner>;

Use use_of(const Access& access) {
  if (access.update()) return access.update()->combiner;
  return access.is_load ? Plain::Read : Plain::Write;
}

bool conflict(Use one, Use other) { return one != other || one == Use{Plain::Write}; }

Storage storage_of_marks(const Parallel& nest) {
  double cells = 1;
  for (const Parallel::Axis& axis : nest.axes) cells *= static_cast<double>(axis.extent->range.greatest);
  return cells < INT32_MAX ? Storage::I32 : Storage::I64;
}

class InspectorMaker {
 public:
  InspectorMaker(const Kernel& grid, const std::set<ArrayId>& watched)
      : made_{grid}, kernel_(made_.kernel), offsets_(kernel_), first_added_(grid.arrays.size()) {
    const Storage storage = storage_of_marks(nest());
    for (const ArrayId array : watched) add_shadows(array, storage);
    made_.findings = add_list(kernel_, "@findings", Storage::I32);
    const VariableId run = add_variable(kernel_, "run", Primitive::I32);
    kernel_.inputs.push_back({run, Input::From::Argument, 0, {0, 1}});
    is_first_run_ = apply(Op::Equal, {read(kernel_, run), integer(Primitive::I32, 0)});
    const Primitive type = loaded_type(storage);
    mark_ = apply(Op::Add, {cell_number(kernel_, nest(), type), integer(type, 1)});
  }

  Inspector make() && {
    rewrite_statements(nest().body, [&](Stmt stmt, Block& block) {
      watch(stmt, block);
      block.push_back(std::move(stmt));
    });
    std::set<ArrayId> wanted{made_.findings};
    for (const Inspector::Shadow& shadow : made_.shadows) wanted.insert(shadow.marks);
    for (const ArrayId array : wanted) kernel_[array].sharing = Sharing::Unproved;
    made_.reads_elements = std::ranges::any_of(slice(kernel_, wanted), [&](ArrayId array) {
      return index_of(array) < first_added_ && kernel_[array].comes_with_call();
    });
    kernel_.name += "_inspector";
    kernel_.is_race_free = true;
    verify(kernel_, "make_inspector");
    return std::move(made_);
  }

 private:
  Parallel& nest() { return *kernel_.body[0].as<Parallel>(); }

  // A write finds a second writer by itself, so reads need marks only for the sake of updates.
  void add_shadows(ArrayId array, Storage storage) {
    std::set<Use> uses;
    for (const Access& access : accesses_to(array, kernel_.body)) uses.insert(use_of(access));
    if (std::ranges::any_of(uses, [](Use use) { return std::holds_alternative<Combiner>(use); })) {
      made_.updated.push_back(array);
    } else {
      uses.erase(Plain::Read);
    }
    for (const Use use : uses) {
      shadows_[array][use] = add_list(kernel_, "@marks", storage);
      made_.shadows.push_back({shadows_[array][use], array});
    }
  }

  void watch(const Stmt& stmt, Block& block) const {
    const ExprPtr always = boolean(true);
    if (const auto* check = stmt.as<Check>()) return watch_loads(stmt, check->condition, always, block);
    for_each_expr(stmt, [&](const ExprPtr& expr) { watch_loads(stmt, expr, always, block); });
    if (stmt.as<Store>() || stmt.as<Update>()) watch(accesses_of(stmt).back(), always, block);
  }

  // `guard` says whether the expression is evaluated.
  void watch_loads(const Stmt& stmt, const ExprPtr& expr, const ExprPtr& guard, Block& block) const {
    const bool is_lazy = expr->is(Op::Select) || expr->is(Op::And) || expr->is(Op::Or);
    for (std::size_t at = 0; at < expr->operands.size(); ++at) {
      const ExprPtr& first = expr->operands[0];
      ExprPtr own = guard;
      if (is_lazy && at > 0)
        own = apply(Op::And, {guard, at == 2 || expr->is(Op::Or) ? apply(Op::Not, {first}) : first});
      watch_loads(stmt, expr->operands[at], own, block);
    }
    if (expr->is(Op::Load)) watch({&stmt, expr->operands[0], expr->operands[1], true}, guard, block);
  }

  void watch(const Access& access, const ExprPtr& guard, Block& block) const {
    const Use use = use_of(access);
    for (const ArrayId array : access.origins()) {
      if (!shadows_.contains(array)) continue;
      const ExprPtr offset = offsets_.offset(access.array, access.index);
      If runs{is_first_run_};
      for (const auto& [other, marks] : shadows_.at(array)) {
        const ExprPtr shadow = whole_array(kernel_, marks);
        if (other == use) runs.then.push_back({{}, Store{shadow, offset, mark_}});
        if (conflict(use, other) || std::holds_alternative<Combiner>(use)) {
          runs.otherwise.push_back(report_other_mark(apply(Op::Load, {shadow, offset}),
                                                     conflict(use, other) ? first_added_ : index_of(array)));
        }
      }
      block.push_back({access.stmt->span,
                       If{apply(Op::And, {guard, offsets_.is_in(access.array, array)}), {{{}, runs}}}});
    }
  }

  // A finding is not stored again, as threads would fight over its cache line.
  Stmt report_other_mark(const ExprPtr& found, std::size_t finding) const {
    const ExprPtr findings = whole_array(kernel_, made_.findings);
    const ExprPtr place = integer(index_type(kernel_), finding);
    const ExprPtr is_another = apply(Op::And, {apply(Op::NotEqual, {found, mark_}),
                                               apply(Op::NotEqual, {found, integer(found->primitive(), 0)})});
    const ExprPtr is_new = apply(Op::Equal, {apply(Op::Load, {findings, place}), integer(Primitive::I32, 0)});
    return {
        {},
        If{apply(Op::And, {is_another, is_new}), {{{}, Store{findings, place, integer(Primitive::I32, 1)}}}}};
  }

  Inspector made_;
  Kernel& kernel_;
  ElementOffsets offsets_;
  std::size_t first_added_;  // Of the arrays.
  std::map<ArrayId, std::map<Use, ArrayId>> shadows_;
  ExprPtr is_first_run_;
  ExprPtr mark_;
};

// As in `$c->[$x * $n + $y] += ...`, whose terms need no log if each cell turns out to have its own elements.
bool adds_fractions_to_computed_elements(const Kernel& grid, ArrayId array) {
  const Invariants invariants(grid.body);
  return !info(grid[array].storage).is_integer &&
         std::ranges::any_of(accesses_to(array, grid.body), [&](const Access& access) {
           return access.update() && access.update()->combiner <= Combiner::Product &&
                  !(invariants.lifted(access.array) && invariants.lifted(access.index));
         });
}

}  // namespace

std::optional<Inspector> make_inspector(const Kernel& grid) {
  if (!parallel_loop_of(grid) || grid.is_race_free || grid.allows_contraction) return std::nullopt;
  std::set<ArrayId> watched;
  bool looks_for_races = false;
  for (std::size_t at = 0; at < grid.arrays.size(); ++at) {
    const auto array = static_cast<ArrayId>(at);
    if (grid[array].role != Array::Role::Argument || grid[array].sharing == Sharing::Disjoint) continue;
    const bool may_race = grid[array].sharing == Sharing::Unproved;
    looks_for_races |= may_race;
    if (may_race || adds_fractions_to_computed_elements(grid, array)) watched.insert(array);
  }
  if (watched.empty()) return std::nullopt;
  Inspector inspector = InspectorMaker(grid, watched).make();
  inspector.looks_for_races = looks_for_races;
  const Liveness liveness(inspector.kernel.body);
  for (std::size_t at = 0; at < grid.inputs.size(); ++at) {
    if (liveness.at_start_of(inspector.kernel.body).contains(grid.inputs[at].variable))
      inspector.inputs_read.push_back(at);
  }
  return inspector;
}

}  // namespace percuda::ir
