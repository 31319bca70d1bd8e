#include "src/schedule/walks.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "src/analysis/uses.hpp"
#include "src/ir/make.hpp"
#include "src/ir/walk.hpp"
#include "src/schedule/deferred_stores.hpp"
#include "src/schedule/inspect.hpp"
#include "src/schedule/straighten.hpp"
#include "src/schedule/terms.hpp"

namespace percuda::schedule {
namespace {

ir::Stmt guarded(const ir::ExprPtr& guard, ir::Block block) { return {{}, ir::If{guard, std::move(block)}}; }

class WalkPlanner {
 public:
  WalkPlanner(ir::Kernel& kernel, const ir::CallShape& call)
      : kernel_(kernel),
        values_(kernel, call),
        liveness_(kernel.body),
        labels_(ir::first_free_label(kernel.body) + 1) {}

  std::optional<WalkPlan> plan() && {
    constexpr std::size_t most_walks = 4;
    const ir::Block& body = grid_of(kernel_).body;
    if (has_way_out(body)) return std::nullopt;
    plan_.legs.emplace_back();
    cut(body, ir::boolean(true));
    if (plan_.walks.empty() || plan_.walks.size() > most_walks) return std::nullopt;
    return std::move(plan_);
  }

 private:
  ir::VariableId add_flag(const std::string& name, const ir::ExprPtr& value) {
    const ir::VariableId flag = ir::add_variable(kernel_, name, ir::Primitive::Bool);
    plan_.legs.back().push_back({{}, ir::Assign{flag, value}});
    return flag;
  }

  // A jump out of a region that has been cut lowers its flag, and ends the statement.
  void add_to_leg(ir::Block block, const ir::ExprPtr& guard) {
    if (has_way_out(block)) {
      const auto end = static_cast<ir::LabelId>(labels_++);
      ir::rewrite_statements(block, [&](ir::Stmt stmt, ir::Block& out) {
        if (auto* jump = stmt.as<ir::Leave>(); jump && is_inside_.contains(jump->label))
          out.push_back(
              {stmt.span, ir::Assign{is_inside_.at(std::exchange(jump->label, end)), ir::boolean(false)}});
        out.push_back(std::move(stmt));
      });
      block = {{{}, ir::Region{end, std::move(block)}}};
    }
    if (ir::constant_truth(*guard) == true) return ir::append(plan_.legs.back(), std::move(block));
    if (!block.empty()) plan_.legs.back().push_back(guarded(guard, std::move(block)));
  }

  // `guard` says whether the cell runs the next statement.
  void cut(const ir::Block& block, const ir::ExprPtr& guard) {
    const auto also = [&](const ir::ExprPtr& test) { return ir::apply(ir::Op::And, {guard, test}); };
    for (const ir::Stmt& stmt : block) {
      const auto* branch = stmt.as<ir::If>();
      const auto* region = stmt.as<ir::Region>();
      const bool has_loops = ir::has_loops({&stmt, 1});
      if (branch && has_loops) {
        const ir::ExprPtr is_taken = ir::read(kernel_, add_flag("is_taken", also(branch->condition)));
        cut(branch->then, also(is_taken));
        cut(branch->otherwise, also(ir::apply(ir::Op::Not, {is_taken})));
      } else if (region && has_loops) {
        is_inside_[region->label] = add_flag("is_inside", ir::boolean(true));
        cut(region->body, also(ir::read(kernel_, is_inside_[region->label])));
        is_inside_.erase(region->label);
      } else if (!stmt.as<ir::For>() || !add_walk(stmt, guard)) {
        add_to_leg({stmt}, guard);
      }
    }
  }

  bool add_walk(const ir::Stmt& stmt, const ir::ExprPtr& guard) {
    const ir::For& loop = *stmt.as<ir::For>();
    const ir::Type type = kernel_[loop.counter].type;
    if (!is_index_type(type) || ir::has_loops(loop.body) || has_way_out(loop.body)) return false;
    Walk walk{.counter = loop.counter,
              .begin = ir::add_variable(kernel_, "begin", type),
              .end = ir::add_variable(kernel_, "end", type),
              .trip = loop.body,
              .stores = ir::add_variable(kernel_, "stores", ir::Primitive::I32)};
    ir::VariableSet fixed = mentioned_in(loop.body);
    for (const ir::VariableId changed : ir::variables_set_in(loop.body)) fixed.erase(changed);
    fixed.insert(loop.counter);

    DeferredStores deferred = defer_stores(kernel_, fixed, walk);
    ir::VariableSet live = liveness_.after(stmt);
    live.merge(mentioned_in(deferred.after));
    for (const Walk::Output& output : walk.outputs) live.insert(output.value);
    live.merge(ir::VariableSet(ir::Liveness(walk.trip).at_start_of(walk.trip)));
    deal_slots(walk, take_terms(kernel_, fixed, live, deferred.unsettled, walk));
    if (walk.slots.empty()) return false;
    study_helpers(walk, fixed);

    const ir::ExprPtr has_trips =
        ir::apply(ir::Op::Less, {ir::read(kernel_, walk.begin), ir::read(kernel_, walk.end)});
    add_to_leg({{stmt.span, ir::Assign{walk.begin, loop.begin}}, {stmt.span, ir::Assign{walk.end, loop.end}}},
               guard);
    add_to_leg(std::move(deferred.before), has_trips);
    plan_.legs.emplace_back();
    add_to_leg(std::move(deferred.after), has_trips);
    plan_.walks.push_back(std::move(walk));
    std::ranges::move(deferred.strides, std::back_inserter(plan_.strides));
    return true;
  }

  void deal_slots(Walk& walk, const std::vector<ir::VariableId>& terms) const {
    const auto type_of = [&](ir::VariableId variable) {
      return std::get<ir::Primitive>(kernel_[variable].type);
    };
    for (const ir::VariableId term : terms) walk.slots.push_back({type_of(term), term});
    for (const Walk::Output& output : walk.outputs) {
      const auto vacant = std::ranges::find_if(walk.slots, [&](const Walk::Slot& slot) {
        return !slot.output && slot.type == type_of(output.value);
      });
      (vacant == walk.slots.end() ? walk.slots.emplace_back(Walk::Slot{type_of(output.value)}) : *vacant)
          .output = output.value;
    }
  }

  // What they need to know, and how their elements lie in memory.
  void study_helpers(Walk& walk, const ir::VariableSet& fixed) const {
    ir::Block work = walk.ahead;
    for (const Walk::Output& output : walk.outputs) ir::append(work, output.store);
    const ir::VariableSet known = fixed_for_a_cell(kernel_);
    for (const ir::VariableId variable : mentioned_in(work)) {
      if (fixed.contains(variable) && !known.contains(variable) && variable != walk.counter)
        walk.invariants.push_back(variable);
    }
    const ir::VariableId column = grid_of(kernel_).axes.back().counter;
    const auto distance = [&](const Polynomial& stride) {
      return std::max(values_.of(stride), -values_.of(stride));
    };
    int votes_along = 0;
    for (const ir::Access& access : ir::accesses_in(work)) {
      const std::optional<Place> place = place_of(kernel_, fixed, *access.array, *access.index);
      const bool is_own = !place || place->offset.depends_on(column) ||
                          std::ranges::any_of(walk.invariants, [&](ir::VariableId each) {
                            return place->offset.depends_on(each);
                          });
      if (place && !place->offset.depends_on(walk.counter)) continue;
      walk.has_own_elements |= is_own;
      if (!place || !place->offset.depends_on(column)) continue;
      // Scattered loads meet in the cache, and scattered stores do not.
      const int weight = access.is_load ? 1 : 2;
      votes_along += distance(place->offset.stride(walk.counter)) <= distance(place->offset.stride(column))
                         ? weight
                         : -weight;
    }
    walk.runs_along_trips = votes_along >= 0;
  }

  ir::Kernel& kernel_;
  Values values_;
  ir::Liveness liveness_;
  std::uint32_t labels_;                             // The first free one is left to the terms.
  std::map<ir::LabelId, ir::VariableId> is_inside_;  // The flags of the regions that are being cut.
  WalkPlan plan_;
};

}  // namespace

std::optional<WalkPlan> plan_walks(ir::Kernel& kernel, const ir::CallShape& call) {
  straighten(kernel);
  std::optional<WalkPlan> plan = WalkPlanner(kernel, call).plan();
  return plan && suits(kernel, *plan, call) ? std::move(plan) : std::nullopt;
}

bool suits(const ir::Kernel& kernel, const WalkPlan& plan, const ir::CallShape& call) {
  return std::ranges::all_of(plan.strides,
                             [&](const Polynomial& stride) { return Values(kernel, call).of(stride) != 0; });
}

std::optional<Schedule> walk_shape(const WalkPlan& plan, int cells, int helpers, double trips) {
  constexpr int most_shared_bytes = 40 << 10;
  constexpr int most_invariants = 16;
  // Of a helper in one slab. Their loads are all under way at once.
  constexpr int heaviest_share = 512;
  constexpr int deepest = 2048;
  for (int depth = deepest / cells; depth >= helpers; depth /= 2) {
    const bool fits = std::ranges::all_of(plan.walks, [&](const Walk& walk) {
      int bytes = 0;
      for (const Walk::Slot& slot : walk.slots) bytes += 2 * cells * (depth + 1) * 4 * words_of(slot.type);
      return bytes <= most_shared_bytes && walk.invariants.size() <= most_invariants &&
             (depth == helpers || depth / helpers * weight_of(walk.ahead) <= heaviest_share);
    });
    if (fits && (depth < 2 * trips || depth == helpers))
      return Schedule{.kind = Schedule::Kind::Walks, .across = cells, .down = helpers, .depth = depth};
  }
  return std::nullopt;
}

// Few of a block's threads take cells round their loops, so the more cells there are, the less must be left
// for those to do.
bool repays_helpers(const WalkPlan& plan, double cells_per_multiprocessor) {
  return std::ranges::any_of(plan.walks, [&](const Walk& walk) {
    const int weight = weight_of(walk.trip);
    if (!walk.outputs.empty() && walk.runs_along_trips && weight <= 64) return true;
    if (!walk.has_own_elements) return cells_per_multiprocessor <= 32;
    return cells_per_multiprocessor <= (weight <= 16 ? 256 : 64);
  });
}

}  // namespace percuda::schedule
