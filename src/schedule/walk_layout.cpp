// The skeleton of walks.hpp. The first threads have the block's cells, and those after the first warp are
// their helpers.
//
// Each round of a walk takes three slabs a step further. The helpers store the outputs of the oldest and put
// the terms of the newest in their place, while the cells' threads go through the one between.

#include <algorithm>
#include <bit>
#include <map>

#include "src/analysis/uses.hpp"
#include "src/ir/make.hpp"
#include "src/ir/walk.hpp"
#include "src/schedule/inspect.hpp"
#include "src/schedule/skeleton_builder.hpp"

namespace percuda::schedule::skeleton {
namespace {

class WalkBuilder final : Builder {
 public:
  explicit WalkBuilder(const Scheduled& scheduled)
      : Builder(scheduled), plan_(std::get<WalkPlan>(scheduled.plan)) {
    std::ranges::for_each(plan_.legs, [&](const ir::Block& leg) { note_assigned(leg); });
    for (const Walk& walk : plan_.walks) {
      note_assigned(walk.trip);
      lasting_.erase(walk.stores);
      for (const Walk::Output& output : walk.outputs) lasting_.erase(output.value);
    }
  }

  Skeleton build() && {
    Steps steps = start(last_);
    append(steps, {let(corner_, block(last_) * schedule().across),
                   let(counter(last_), read(corner_) + thread()),
                   let(is_running_, both(has_cell(), below(read(counter(last_)), extent(last_))), false),
                   {NameCell{}}});
    for (const VariableId variable : lasting_) steps.push_back({Let{variable, nullptr, false}});
    for (std::size_t at = 0; at < plan_.walks.size(); ++at) {
      append(steps, leg(plan_.legs[at]));
      if (at > 0) steps.push_back({Barrier{}});
      append(steps, rounds(passage_for(plan_.walks[at], static_cast<int>(at))));
    }
    append(steps, leg(plan_.legs.back()));
    result().steps = std::move(steps);
    result().resident_blocks = resident_blocks();
    result().threads_share_cells = true;
    return std::move(result());
  }

 private:
  // A walk, with its variables and its turn in shared memory.
  struct Passage {
    const Walk& walk;
    VariableId count;  // Of the trips of the cell that the thread works for,
    VariableId own;    // which is this one of the block's.
    VariableId lane;   // Which of the cell's helpers the thread is.
    VariableId done;
    VariableId slab;
    BufferId counts;
    BufferId stores{};
    std::map<VariableId, BufferId> passed;  // To the helpers.
    std::vector<BufferId> slots;
  };

  void note_assigned(const ir::Block& code) {
    ir::for_each_stmt(code, [&](const ir::Stmt& stmt) {
      const auto* assign = stmt.as<ir::Assign>();
      if (!assign) return;
      lasting_.insert(assign->variable);
      ranges_[assign->variable] = ir::hull(ranges_[assign->variable], assign->value->range);
    });
  }

  // Left to itself, ptxas would save registers by waiting for one load before it starts the next.
  int resident_blocks() const {
    constexpr int registers = 1 << 16;
    constexpr int heavy = 64;
    int wanted = 56;
    for (const Walk& walk : plan_.walks) {
      const auto loads = static_cast<int>(ir::accesses_in(walk.ahead).size());
      const bool is_heavy = weight_of(walk.ahead) + weight_of(walk.trip) > heavy;
      wanted = std::max(wanted, (is_heavy ? 72 : 24) + 2 * loads * copies());
    }
    return std::max(registers / schedule().threads() / wanted, 2);
  }

  int copies() const { return schedule().depth / schedule().down; }
  Term has_cell() const { return below(thread(), schedule().across); }

  Passage passage_for(const Walk& walk, int turn) {
    const int cells = schedule().across;
    const ir::Primitive type = count_type(ranges_[walk.begin], ranges_[walk.end], 3 * schedule().depth);
    Passage passage{walk,
                    variable("count", type),
                    variable("own"),
                    variable("lane"),
                    variable("done", type),
                    variable("slab"),
                    buffer({"count", type, {cells}, turn})};
    if (!walk.outputs.empty()) passage.stores = buffer({"stores", ir::Primitive::I32, {2, cells}, turn});
    std::vector<VariableId> passed = walk.invariants;
    passed.push_back(walk.begin);
    for (const VariableId told : passed)
      passage.passed[told] = buffer({kernel()[told].name + "_of", kernel()[told].type, {cells}, turn});
    // The padding spreads the cells over the banks.
    for (const Walk::Slot& slot : walk.slots)
      passage.slots.push_back(buffer({"slot", slot.type, {2, cells, schedule().depth + 1}, turn}));
    return passage;
  }

  // A thread whose cell has failed goes on to the barriers.
  Steps unless_it_fails(Step step) const {
    return {set(is_running_, ir::boolean(false)),
            {Attempt{{std::move(step), set(is_running_, ir::boolean(true))}}}};
  }

  Steps leg(const ir::Block& code) const {
    if (code.empty()) return {};
    return {{Branch{read(is_running_), unless_it_fails({Run{code, lasting_}})}}};
  }

  Steps tell_helpers(const Passage& passage) const {
    const ir::Primitive type = read(passage.count)->primitive();
    const Term begin = read(passage.walk.begin);
    const Term end = read(passage.walk.end);
    const Term trips = Term(ir::convert(type, end)) - ir::convert(type, begin);
    Steps told{
        {Put{{passage.counts, {thread()}}, either(both(read(is_running_), below(begin, end)), trips, 0)}}};
    for (const auto& [variable, cells] : passage.passed)
      told.push_back({Put{{cells, {thread()}}, read(variable)}});
    return {{Branch{has_cell(), std::move(told)}}, {Barrier{}}};
  }

  Steps place_in_block(const Passage& passage) const {
    const Term helper = (thread() - warp_size) & (schedule().across * schedule().down - 1);
    const bool is_along = passage.walk.runs_along_trips;
    const int divisor = is_along ? schedule().down : schedule().across;
    return {let(passage.own, either(below(thread(), warp_size), thread() % schedule().across,
                                    is_along ? helper / divisor : helper % divisor)),
            let(passage.lane, is_along ? helper % divisor : helper / divisor),
            {Bind{passage.count, {passage.counts, {read(passage.own)}}}}};
  }

  Steps rounds(const Passage& passage) {
    // A look at the start would cost a short launch a quarter of its time.
    constexpr int first_look = 2048;
    const int depth = schedule().depth;
    const Term done = read(passage.done);
    const VariableId longest = variable("longest", done->type);
    const VariableId trips = variable("trips", done->type);
    const VariableId cell = variable("other");
    Steps steps = tell_helpers(passage);
    append(steps, {let(longest, 0, false), unrolled(cell, schedule().across,
                                                    {{Bind{trips, {passage.counts, {read(cell)}}}},
                                                     set(longest, greatest(read(longest), read(trips)))})});
    append(steps, place_in_block(passage));

    Steps round{{StopTogether{done - first_look}},
                let(passage.slab, done / depth % 2),
                {Branch{up_to(warp_size, thread()),
                        help(passage),
                        {{Branch{both(has_cell(), below(0, done)), go_through_slab(passage)}}}}},
                {Barrier{}},
                set(passage.done, done + depth)};
    const Term end = read(longest) + depth * (passage.walk.outputs.empty() ? 1 : 2);
    append(steps, {let(passage.done, 0, false),
                   {While{both(below(0, read(longest)), below(done, end)), std::move(round)}}});
    return steps;
  }

  Element slot_at(const Passage& passage, std::size_t slot, const Term& slab) const {
    return {passage.slots[slot], {read(passage.own), read(step_)}, slab};
  }

  Step let_counter(const Passage& passage, const Term& trips) const {
    return let(passage.walk.counter, read(passage.walk.begin) + trips);
  }

  Step for_own_trips(const Passage& passage, Steps body) const {
    body.insert(body.begin(), let(step_, read(passage.lane) + read(copy_) * schedule().down));
    return unrolled(copy_, copies(), std::move(body));
  }

  Steps store_outputs(const Passage& passage, const std::set<VariableId>& given) const {
    const Walk& walk = passage.walk;
    const Term done = read(passage.done);
    const auto outputs = static_cast<int>(walk.outputs.size());
    Steps trip{let_counter(passage, done - 2 * schedule().depth + read(step_))};
    for (int at = 0; at < outputs; ++at) {
      const auto& [value, store] = walk.outputs[at];
      const auto slot =
          std::ranges::find(walk.slots, std::optional(value), &Walk::Slot::output) - walk.slots.begin();
      Run run{store, given};
      run.given.insert(value);
      trip.push_back({Branch{below(read(step_) * outputs + at, read(walk.stores)),
                             {{Bind{value, slot_at(passage, slot, read(passage.slab))}}, {std::move(run)}}}});
    }
    return {let(walk.stores, 0, false),
            {Branch{up_to(2 * schedule().depth, done),
                    {{Bind{stored_, {passage.stores, {read(passage.own)}, read(passage.slab)}}},
                     set(walk.stores, read(stored_))}}},
            for_own_trips(passage, std::move(trip))};
  }

  // A trip past the cell's last repeats that, so that no test keeps the loads apart.
  Steps help(const Passage& passage) {
    const Walk& walk = passage.walk;
    Steps steps{let(counter(last_), read(corner_) + read(passage.own))};
    std::set<VariableId> given{walk.counter};
    for (const auto& [variable, cells] : passage.passed) {
      given.insert(variable);
      steps.push_back({Bind{variable, {cells, {read(passage.own)}}}});
    }
    Run ahead{walk.ahead, given};
    Steps compute{let_counter(passage, least(read(passage.done) + read(step_), read(passage.count) - 1))};
    Steps publish;
    for (std::size_t slot = 0; slot < walk.slots.size(); ++slot) {
      const std::optional<VariableId> term = walk.slots[slot].term;
      if (!term) continue;
      const Element held{buffer({kernel()[*term].name + "_of", kernel()[*term].type, {copies()}}),
                         {read(copy_)}};
      ahead.given.insert(*term);
      steps.push_back({Allocate{held.buffer}});
      compute.push_back({Bind{*term, held, true}});
      append(publish, {{Bind{*term, held}}, {Put{slot_at(passage, slot, read(passage.slab)), read(*term)}}});
    }
    compute.push_back({std::move(ahead)});
    const auto for_next_slab = [&](Steps body) {
      steps.push_back({Branch{below(read(passage.done), read(passage.count)),
                              {for_own_trips(passage, std::move(body))}}});
    };
    if (!publish.empty()) for_next_slab(std::move(compute));
    if (!walk.outputs.empty()) append(steps, store_outputs(passage, given));
    if (!publish.empty()) for_next_slab(std::move(publish));
    return steps;
  }

  Steps go_through_slab(const Passage& passage) const {
    constexpr int heaviest_round = 256;
    const Walk& walk = passage.walk;
    const Term slab = read(passage.slab) ^ 1;
    const Term first = read(passage.done) - schedule().depth;
    Steps trip{let_counter(passage, first + read(step_))};
    Run run{walk.trip, lasting_};
    run.given.insert(walk.counter);
    if (!walk.outputs.empty()) run.given.insert(walk.stores);
    for (std::size_t at = 0; at < walk.slots.size(); ++at) {
      const auto bind = [&](std::optional<VariableId> variable, bool is_written) {
        if (!variable) return;
        run.given.insert(*variable);
        trip.push_back({Bind{*variable, slot_at(passage, at, slab), is_written}});
      };
      bind(walk.slots[at].term, false);
      bind(walk.slots[at].output, true);
    }
    trip.push_back({std::move(run)});
    const auto fitting = static_cast<unsigned>(heaviest_round / std::max(weight_of(walk.trip), 1));
    Repeat loop{step_, ir::convert(ir::Primitive::I32, least(read(passage.count) - first, schedule().depth)),
                static_cast<int>(std::bit_floor(std::clamp(fitting, 1U, 32U))), std::move(trip)};
    Step trips{Branch{both(read(is_running_), below(first, read(passage.count))),
                      unless_it_fails({std::move(loop)})}};
    if (walk.outputs.empty()) return {std::move(trips)};
    return {let(walk.stores, 0, false),
            std::move(trips),
            {Put{{passage.stores, {read(passage.own)}, slab}, read(walk.stores)}}};
  }

  const WalkPlan& plan_;
  std::size_t last_ = axes() - 1;  // The axis along which a block's cells lie.
  std::set<VariableId> lasting_;   // What the cell's thread may keep from one block of code to the next.
  std::map<VariableId, ir::Range> ranges_;
  VariableId corner_ = variable_like(counter(last_), "_corner");
  VariableId is_running_ = variable("is_running", ir::Primitive::Bool);
  VariableId step_ = variable("step");
  VariableId copy_ = variable("copy");
  VariableId stored_ = variable("stored");
};

}  // namespace

Skeleton lay_out_walks(const Scheduled& scheduled) { return WalkBuilder(scheduled).build(); }

}  // namespace percuda::schedule::skeleton
