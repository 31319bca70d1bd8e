#include "src/analysis/races.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "src/analysis/interval_arithmetic.hpp"
#include "src/ir/fault.hpp"
#include "src/ir/types.hpp"
#include "src/ir/walk.hpp"
#include "src/support/overloaded.hpp"

namespace percuda::ir {
namespace {

// Runs single cells on the integers that it can know.
class RaceProbe {
 public:
  RaceProbe(const Kernel& kernel, const CallShape& call) : kernel_(kernel), call_(call) {}

  // False if the cell surely fails, and so is the last.
  bool run_cell(const Parallel& nest, std::span<const std::int64_t> place, std::uint64_t cell) {
    values_.assign(kernel_.variables.size(), {});
    for (std::size_t at = 0; at < kernel_.inputs.size(); ++at) {
      const Scalar& given = call_.inputs[at];
      if (given && given->is_integer()) {
        values_[index_of(kernel_.inputs[at].variable)].number = given->as_integer();
      }
    }
    for (std::size_t axis = 0; axis < place.size(); ++axis) {
      values_[index_of(nest.axes[axis].counter)].number = place[axis];
    }
    cell_ = cell;
    steps_left_ = most_steps;
    restarts_left_ = most_restarts;
    outcome_ = Outcome::Running;
    run(nest.body);
    return outcome_ != Outcome::Failed;
  }

 private:
  // An integer; or an array, with its offset in rows.
  struct Known {
    std::optional<Int128> number;
    std::optional<ArrayId> array;
  };
  enum class Outcome { Running, Leaving, Unknown, Failed };
  static constexpr int most_steps = 200;
  static constexpr int most_restarts = 32;

  std::int64_t extent_of(ArrayId array, const Expr& part, int axis) const {
    return call_.shapes[index_of(array)][kernel_[array].rank - part.array_type().rank + axis];
  }

  Known subscript(const ExprPtr& array, const ExprPtr& index) {
    const Known outer = evaluate(*array);
    const std::optional<Int128> at = evaluate(*index).number;
    if (!outer.array || !outer.number || !at) return {std::nullopt, outer.array};
    return {*outer.number * extent_of(*outer.array, *array, 0) + *at, outer.array};
  }

  void touch(const ExprPtr& array, const ExprPtr& index, Touch touch) {
    const Known element = subscript(array, index);
    if (!element.array || !element.number || kernel_[*element.array].sharing != Sharing::Unproved) return;
    touch.cell = cell_;
    const auto offset = static_cast<std::int64_t>(*element.number);
    Touch& record = records_[{*element.array, offset}];
    if (!record_touch(record, touch)) fail_race(kernel_, call_, *element.array, offset, record, touch);
  }

  Known operate(const Expr& expr, Op op) {
    const std::vector<ExprPtr>& operands = expr.operands;
    if (op == Op::Row) return subscript(operands[0], operands[1]);
    if (op == Op::Load) {
      touch(operands[0], operands[1], {.mode = Touch::Mode::Read, .span = &expr.span});
      return {};
    }
    if (op == Op::Select || op == Op::And || op == Op::Or) {
      const Known first = evaluate(*operands[0]);
      if (!first.number) return {};
      if (op == Op::Select) return evaluate(*operands[*first.number != 0 ? 1 : 2]);
      return (*first.number != 0) == (op == Op::And) ? evaluate(*operands[1]) : first;
    }
    std::vector<Range> ranges;
    for (const ExprPtr& operand : operands) {
      const std::optional<Int128> number = evaluate(*operand).number;
      ranges.push_back(number ? Range::just(*number) : operand->range);
    }
    const Range result = result_range(expr, ranges);
    return result.is_single() ? Known{result.least} : Known{};
  }

  Known evaluate(const Expr& expr) {
    return match(
        expr.node, [&](Op op) { return operate(expr, op); },
        [&](const Read& named) { return values_[index_of(named.variable)]; },
        [](const WholeArray& whole) {
          return Known{0, whole.array};
        },
        [&](const Extent& extent) {
          const std::optional<ArrayId> array = evaluate(*expr.operands[0]).array;
          return array ? Known{extent_of(*array, *expr.operands[0], extent.axis)} : Known{};
        },
        [&](const auto&) {
          for (const ExprPtr& operand : expr.operands) evaluate(*operand);
          return expr.range.is_single() ? Known{expr.range.least} : Known{};
        });
  }

  // Steps over a statement whose path is not known.
  void skip(const Stmt& stmt) {
    std::vector<LabelId> inner_labels;
    const auto forget = [&](const Stmt& inner) {
      for (const VariableId variable : variables_set_by(inner)) values_[index_of(variable)] = {};
      if (const auto* region = inner.as<Region>()) inner_labels.push_back(region->label);
      const auto* leave = inner.as<Leave>();
      if (leave && std::find(inner_labels.begin(), inner_labels.end(), leave->label) == inner_labels.end()) {
        outcome_ = Outcome::Unknown;
      }
    };
    forget(stmt);
    for_each_block(stmt, [&](const Block& block) { for_each_stmt(block, forget); });
  }

  bool goes_on() {
    if (outcome_ == Outcome::Running && --steps_left_ < 0) outcome_ = Outcome::Unknown;
    return outcome_ == Outcome::Running;
  }

  void run_for(const Stmt& stmt, const For& loop) {
    const std::optional<Int128> begin = evaluate(*loop.begin).number;
    const std::optional<Int128> end = evaluate(*loop.end).number;
    if (!begin || !end) return skip(stmt);
    for (Int128 counter = *begin; counter < *end && goes_on(); ++counter) {
      values_[index_of(loop.counter)].number = counter;
      run(loop.body);
    }
  }

  // A region that loses its way is stepped over from there, so that what follows it is still seen.
  void run_region(const Stmt& stmt, const Region& region) {
    run(region.body);
    if (outcome_ == Outcome::Leaving && target_ == region.label) outcome_ = Outcome::Running;
    if (outcome_ != Outcome::Unknown || --restarts_left_ < 0) return;
    outcome_ = Outcome::Running;
    steps_left_ = std::max(steps_left_, most_steps / 4);
    skip(stmt);
  }

  void run(const Block& block) {
    for (const Stmt& stmt : block) {
      if (!goes_on()) return;
      match(
          stmt.node,
          [&](const Assign& assign) { values_[index_of(assign.variable)] = evaluate(*assign.value); },
          [&](const Store& store) {
            evaluate(*store.value);
            touch(store.array, store.index, {.mode = Touch::Mode::Write, .span = &stmt.span});
          },
          [&](const Update& update) {
            touch(update.array, update.index, {Touch::Mode::Update, update.combiner, 0, &stmt.span});
          },
          [&](const Check& check) {
            if (evaluate(*check.condition).number == 0) outcome_ = Outcome::Failed;
          },
          [&](const If& branch) {
            const std::optional<Int128> truth = evaluate(*branch.condition).number;
            return truth ? run(*truth != 0 ? branch.then : branch.otherwise) : skip(stmt);
          },
          [&](const Loop& loop) {
            while (goes_on()) run(loop.body);
          },
          [&](const For& loop) { run_for(stmt, loop); }, [&](const Parallel&) { skip(stmt); },
          [&](const Region& region) { run_region(stmt, region); },
          [&](const Leave& leave) {
            outcome_ = Outcome::Leaving;
            target_ = leave.label;
          },
          [&](const auto&) { skip(stmt); });
    }
  }

  const Kernel& kernel_;
  const CallShape& call_;
  std::map<std::pair<ArrayId, std::int64_t>, Touch> records_;
  std::vector<Known> values_;
  std::uint64_t cell_ = 0;
  int steps_left_ = 0;
  int restarts_left_ = 0;
  Outcome outcome_ = Outcome::Running;
  LabelId target_{};
};

// Visits the corner of the grid, in perl's order.
bool probe_corner(RaceProbe& probe, const Parallel& nest, const CallShape& call,
                  std::vector<std::int64_t>& place, std::uint64_t cell) {
  constexpr std::int64_t cells_along_axis = 3;
  if (place.size() == call.grid.size()) return probe.run_cell(nest, place, cell);
  const std::int64_t extent = call.grid[place.size()];
  for (std::int64_t at = 0; at < std::min(extent, cells_along_axis); ++at) {
    place.push_back(at);
    if (!probe_corner(probe, nest, call, place, cell * extent + at)) return false;
    place.pop_back();
  }
  return true;
}

}  // namespace

void fail_race(const Kernel& kernel, const CallShape& call, ArrayId array, std::int64_t offset,
               const Touch& earlier, const Touch& later) {
  std::string element;
  const std::span<const std::int64_t> shape = call.shapes[index_of(array)];
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    element.insert(0, fmt::format("[{}]", offset % shape[axis]));
    offset /= shape[axis];
  }
  const std::string first = describe_cell(earlier.cell, call.grid);
  throw Error(
      {.code = Code::Race,
       .location = locate(*later.span),
       .message = fmt::format("race: the cell {} {} {}->{}, which the cell {} {}",
                              describe_cell(later.cell, call.grid), verb_for(later.mode), kernel[array].name,
                              element, first, verb_for(earlier.mode)),
       .help = "write to a second array, combine with `+=`, `min` or `max` alone, or set parallel => 0",
       .notes = {
           {locate(*earlier.span), fmt::format("the cell {} {} it here", first, verb_for(earlier.mode))}}});
}

void refuse_provable_races(const Kernel& kernel, const CallShape& call) {
  const auto is_unproved = [](const Array& array) { return array.sharing == Sharing::Unproved; };
  if (kernel.is_race_free || kernel.is_block_level() || std::ranges::none_of(kernel.arrays, is_unproved))
    return;
  for (const Stmt& stmt : kernel.body) {
    const auto* nest = stmt.as<Parallel>();
    if (!nest) continue;
    RaceProbe probe(kernel, call);
    std::vector<std::int64_t> place;
    probe_corner(probe, *nest, call, place, 0);
  }
}

}  // namespace percuda::ir
