#include "src/schedule/tiles.hpp"

#include <algorithm>
#include <set>

#include "src/analysis/uses.hpp"
#include "src/ir/make.hpp"
#include "src/ir/types.hpp"
#include "src/ir/walk.hpp"
#include "src/schedule/defer_checks.hpp"
#include "src/schedule/inspect.hpp"
#include "src/schedule/keep_in_registers.hpp"
#include "src/schedule/straighten.hpp"
#include "src/schedule/streams.hpp"
#include "src/schedule/tensor_products.hpp"
#include "src/support/parts.hpp"

namespace percuda::schedule {
namespace {

// Finds the first loop, and gathers what runs on the way to it. Any other way ends at `skipped`.
const ir::Stmt* find_loop(const ir::Block& block, ir::LabelId skipped, ir::Block& before) {
  for (const ir::Stmt& stmt : block) {
    if (!ir::has_loops({&stmt, 1})) {
      before.push_back(stmt);
    } else if (const auto* branch = stmt.as<ir::If>()) {
      const bool is_in_then = ir::has_loops(branch->then);
      const ir::ExprPtr& test = branch->condition;
      before.push_back(leave_unless(is_in_then ? test : ir::apply(ir::Op::Not, {test}), skipped, stmt.span));
      return find_loop(is_in_then ? branch->then : branch->otherwise, skipped, before);
    } else {
      return stmt.as<ir::Region>() ? find_loop(stmt.as<ir::Region>()->body, skipped, before) : &stmt;
    }
  }
  return nullptr;
}

// A cell that would fail or jump past the loop goes to `skipped`. It does so in earnest after the loop.
void skip_in_place_of_leaving(ir::Block& before, ir::LabelId skipped) {
  std::set<ir::LabelId> own;
  ir::for_each_stmt(before, [&](ir::Stmt& stmt) {
    if (const auto* region = stmt.as<ir::Region>()) own.insert(region->label);
    if (auto* jump = stmt.as<ir::Leave>(); jump && !own.contains(jump->label)) jump->label = skipped;
    if (const auto* check = stmt.as<ir::Check>()) stmt = leave_unless(check->condition, skipped, stmt.span);
  });
}

// What a cell stores ahead of the loop can wait until after it, unless the cell loads from that array
// meanwhile.
bool drop_stores(ir::Block& before, const ir::Block& trip) {
  std::set<ir::ArrayId> stored;
  ir::rewrite_statements(before, [&](ir::Stmt stmt, ir::Block& block) {
    if (!stmt.as<ir::Store>()) return block.push_back(std::move(stmt));
    const std::vector<ir::ArrayId>& origins = stmt.as<ir::Store>()->array->array_type().origins;
    stored.insert(origins.begin(), origins.end());
  });
  bool can_wait = true;
  const auto note = [&](const ir::Access& access) {
    can_wait &= access.is_load && std::ranges::none_of(access.origins(), [&](ir::ArrayId origin) {
                  return stored.contains(origin);
                });
  };
  std::ranges::for_each(ir::accesses_in(before), note);
  std::ranges::for_each(ir::accesses_in(trip), note);
  return can_wait;
}

// Whether it can run on any values at all: nothing in it could trap.
bool is_harmless(const ir::Block& trip) {
  bool is_safe = ir::accesses_in(trip).empty();
  ir::for_each_stmt(trip, [&](const ir::Stmt& stmt) { is_safe &= !may_divide_by_zero(stmt); });
  return is_safe;
}

// Whether each stride is longer than all the shorter ones can reach.
bool differs_between_cells(const ir::Kernel& kernel, const Values& values, const Polynomial& offset) {
  const std::map<ir::VariableId, ir::Range> box = box_of(kernel, values.call());
  std::vector<std::pair<Int128, Int128>> steps;  // Their length, and how many there are.
  for (const auto& [counter, range] : box) {
    const ir::Range stride = values.over(offset.stride(counter), box);
    if (!stride.is_single()) return false;
    if (!range.is_single()) steps.emplace_back(std::max(stride.least, -stride.least), range.greatest);
  }
  std::ranges::sort(steps);
  Int128 reach = 0;
  for (const auto& [length, count] : steps) {
    if (length <= reach) return false;
    reach += length * count;
  }
  return true;
}

int cells_along(const Stream& stream, const Schedule& schedule) {
  if (stream.varies == Stream::Varies::Never) return 1;
  return stream.varies == Stream::Varies::ByRow ? schedule.down * schedule.rows
                                                : schedule.across * schedule.columns;
}

class TilePlanner {
 public:
  TilePlanner(ir::Kernel& kernel, const ir::CallShape& call) : kernel_(kernel), call_(call) {}

  std::optional<TilePlan> plan() && {
    straighten(kernel_);
    plan_.touched = plan_.held = keep_in_registers(kernel_);
    const auto skipped = static_cast<ir::LabelId>(ir::first_free_label(kernel_.body));
    ir::Block way;
    const ir::Stmt* loop = find_loop(grid_of(kernel_).body, skipped, way);
    if (!loop || !loop->as<ir::For>() || !take_loop(*loop->as<ir::For>()) || !drop_stores(way, plan_.trip) ||
        !take_state(*loop)) {
      return std::nullopt;
    }
    take_way(std::move(way), skipped);
    if (ir::has_checks(plan_.trip))
      plan_.has_failed = ir::add_variable(kernel_, "has_failed", ir::Primitive::Bool);
    if (!find_streams(kernel_, Values(kernel_, call_), plan_)) return std::nullopt;
    if (plan_.has_failed) defer_checks(plan_.trip, *plan_.has_failed);
    if (plan_.ragged) plan_.ragged->tested_trip = tested(plan_.trip);
    plan_.products = find_products(kernel_, plan_);
    replace_loop(*loop);
    if (plan_.runs_on_any_values() && !is_harmless(plan_.ragged ? plan_.ragged->tested_trip : plan_.trip))
      return std::nullopt;
    if (!suits(kernel_, plan_, call_)) return std::nullopt;
    return std::move(plan_);
  }

 private:
  bool take_loop(const ir::For& loop) {
    const ir::Type type = kernel_[loop.counter].type;
    if (!is_index_type(type) || ir::has_loops(loop.body) || has_way_out(loop.body)) return false;
    plan_.counter = loop.counter;
    plan_.begin = loop.begin;
    plan_.end = loop.end;
    plan_.trip = loop.body;
    const ir::Block test = tested({});
    if (!is_harmless(test)) return false;
    bounds_ = mentioned_in(test);
    bounds_.erase(loop.counter);
    if (std::ranges::includes(inputs_of(kernel_), bounds_)) return true;
    plan_.ragged = {ir::add_variable(kernel_, "own_begin", type), ir::add_variable(kernel_, "own_end", type)};
    // In one dimension a thread has too few cells to repay the tests.
    return grid_of(kernel_).axes.size() > 1 &&
           std::ranges::none_of(ir::variables_set_in(loop.body),
                                [&](ir::VariableId changed) { return bounds_.contains(changed); });
  }

  ir::Block tested(ir::Block trip) const {
    // What is known of the counter within the loop does not hold here.
    const ir::ExprPtr counter = ir::read(kernel_, plan_.counter);
    const ir::ExprPtr is_within =
        ir::apply(ir::Op::And, {ir::apply(ir::Op::LessEqual, {plan_.begin, counter}),
                                ir::apply(ir::Op::Less, {counter, plan_.end})});
    return {{{}, ir::If{is_within, std::move(trip)}}};
  }

  bool take_state(const ir::Stmt& loop) {
    const ir::Liveness liveness(kernel_.body);
    const ir::Liveness within_trip(plan_.trip);
    ir::VariableSet state = within_trip.at_start_of(plan_.trip);
    for (const ir::VariableId changed : ir::variables_set_in(plan_.trip)) {
      if (!liveness.after(loop).contains(changed)) continue;
      state.insert(changed);
      plan_.results.emplace_back(
          changed, ir::add_variable(kernel_, kernel_[changed].name + "_result", kernel_[changed].type));
    }
    state.insert(bounds_.begin(), bounds_.end());
    for (const ir::VariableId fixed : fixed_for_a_cell(kernel_)) state.erase(fixed);
    state.erase(plan_.counter);
    plan_.state.assign(state.begin(), state.end());
    return std::ranges::all_of(state, [&](ir::VariableId variable) {
      return std::holds_alternative<ir::Primitive>(kernel_[variable].type);
    });
  }

  void take_way(ir::Block way, ir::LabelId skipped) {
    skip_in_place_of_leaving(way, skipped);
    if (plan_.ragged) {
      way.push_back({{}, ir::Assign{plan_.ragged->begin, plan_.begin}});
      way.push_back({{}, ir::Assign{plan_.ragged->end, plan_.end}});
    }
    if (!has_way_out(way)) return ir::append(plan_.before, std::move(way));
    plan_.is_wanted = ir::add_variable(kernel_, "is_wanted", ir::Primitive::Bool);
    way.push_back({{}, ir::Assign{*plan_.is_wanted, ir::boolean(true)}});
    plan_.before.push_back({{}, ir::Region{skipped, std::move(way)}});
  }

  void replace_loop(const ir::Stmt& loop) {
    plan_.after = grid_of(kernel_).body;
    ir::rewrite_statements(plan_.after, [&, is_first = true](ir::Stmt stmt, ir::Block& block) mutable {
      if (!stmt.as<ir::For>() || !std::exchange(is_first, false)) return block.push_back(std::move(stmt));
      for (const auto& [changed, result] : plan_.results) {
        block.push_back({loop.span, ir::Assign{changed, ir::read(kernel_, result)}});
      }
    });
  }

  ir::Kernel& kernel_;
  const ir::CallShape& call_;
  TilePlan plan_{};
  ir::VariableSet bounds_;  // What the loop's bounds read.
};

}  // namespace

int TilePlan::state_words(const ir::Kernel& kernel) const {
  int words = 0;
  for (const ir::VariableId variable : state)
    words += words_of(std::get<ir::Primitive>(kernel[variable].type));
  return words;
}

int TilePlan::words_in_flight(const ir::Kernel& kernel, const Schedule& schedule) const {
  int words = 0;
  for (const Stream& stream : streams) {
    words += parts_of(cells_along(stream, schedule) * schedule.depth, schedule.threads()) *
             (1 + words_of(ir::loaded_type(kernel[stream.place.array].storage)));
  }
  return words;
}

int TilePlan::shared_bytes(const Schedule& schedule) const {
  constexpr int padding = 16;
  int bytes = 0;
  for (const Stream& stream : streams) {
    const int cells = cells_along(stream, schedule);
    const int size = 4 * words_of(stream.held);
    bytes += 2 * schedule.depth * (stream.varies == Stream::Varies::Never ? size : cells * size + padding);
  }
  return bytes;
}

std::optional<TilePlan> plan_tiles(ir::Kernel& kernel, const ir::CallShape& call) {
  return TilePlanner(kernel, call).plan();
}

bool suits(const ir::Kernel& kernel, const TilePlan& plan, const ir::CallShape& call) {
  if (plan.touched.empty() && plan.held.empty()) return true;
  const Values values(kernel, call);
  const std::map<ir::VariableId, ir::Range> box = box_of(kernel, call);
  const auto exists = [&](const Place& place) {
    return values.over(place.offset, box).within({0, values.size_of(place.array) - 1});
  };
  const auto is_own = [&](const Place& place) { return differs_between_cells(kernel, values, place.offset); };
  return std::ranges::all_of(plan.touched, exists) && std::ranges::all_of(plan.held, is_own);
}

}  // namespace percuda::schedule
