#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "src/analysis/uses.hpp"
#include "src/emit/block_printer.hpp"
#include "src/ir/walk.hpp"
#include "src/schedule/inspect.hpp"

namespace percuda::emit {
namespace {

using schedule::Walk;

// Each round of a walk takes three slabs a step further. The helpers store the outputs of the oldest and put
// the terms of the newest in their place, while the cells' threads go through the one between.
class WalkPrinter final : public BlockPrinter {
 public:
  WalkPrinter(const schedule::Scheduled& scheduled, bool stoppable)
      : BlockPrinter(scheduled, stoppable),
        plan_(std::get<schedule::WalkPlan>(scheduled.plan)),
        last_(static_cast<std::size_t>(result().axes) - 1) {
    let_other_threads_write();
  }

 private:
  // Without the second number, ptxas would save registers by waiting for one load before it starts the next.
  std::string attributes() override {
    constexpr int registers = 1 << 16;
    constexpr int heavy = 64;
    int wanted = 56;
    for (const Walk& walk : plan_.walks) {
      const auto loads = static_cast<int>(ir::accesses_in(walk.ahead).size());
      const bool is_heavy = schedule::weight_of(walk.ahead) + schedule::weight_of(walk.trip) > heavy;
      wanted = std::max(wanted, (is_heavy ? 72 : 24) + 2 * loads * copies());
    }
    return fmt::format("__launch_bounds__({}, {}) ", schedule().threads(),
                       std::max(registers / schedule().threads() / wanted, 2));
  }

  std::string parallel(const ir::Parallel& /*nest*/) override {
    std::string text =
        "// The first threads have the block's cells. Those after the first warp are their helpers.\n";
    for (std::size_t axis = 0; axis < last_; ++axis)
      text += fmt::format("const {} {} = {};\n", counter_type(axis), counter(axis), block_along(axis));
    text += fmt::format("const {0} {1} = {2} * {3}, {4} = {1} + {0}(threadIdx.x);\n", counter_type(last_),
                        corner_, block_along(last_), schedule().across, counter(last_));
    text += fmt::format("bool {} = threadIdx.x < {} && {} < {};\n", is_running_, schedule().across,
                        counter(last_), extent(last_));
    text += declare_cell();
    text += declare_variables();
    text += declare_shared();
    for (std::size_t at = 0; at < plan_.walks.size(); ++at) {
      text += "\n" + leg(plan_.legs[at]);
      text += "{\n" + indented(walk(plan_.walks[at], at)) + "}\n";
    }
    return text + "\n" + leg(plan_.legs.back());
  }

  // Those that the cell's thread may keep from one block to the next.
  std::string declare_variables() {
    const auto add_assigned = [&](const ir::Block& block) {
      ir::for_each_stmt(block, [&](const ir::Stmt& stmt) {
        if (const auto* assign = stmt.as<ir::Assign>()) lasting_.insert(assign->variable);
      });
    };
    std::ranges::for_each(plan_.legs, add_assigned);
    for (const Walk& walk : plan_.walks) {
      add_assigned(walk.trip);
      lasting_.erase(walk.stores);
      for (const Walk::Output& output : walk.outputs) lasting_.erase(output.value);
    }
    std::string text;
    for (const ir::VariableId variable : lasting_)
      text += fmt::format("[[maybe_unused]] {} {}{{}};\n", type_of(variable), spelling().name(variable));
    return text;
  }

  std::string type_of(ir::VariableId variable) { return spelling().type(kernel()[variable].type); }
  std::string count_type(const Walk& walk) { return type_of(walk.counter) == "int" ? "pc::u32" : "pc::u64"; }

  // The walks take turns in it. The padding spreads the cells over the banks.
  std::string declare_shared() {
    std::string members;
    for (std::size_t at = 0; at < plan_.walks.size(); ++at) {
      const Walk& walk = plan_.walks[at];
      const int cells = schedule().across;
      std::string fields = fmt::format("{} count[{}];\n", count_type(walk), cells);
      if (!walk.outputs.empty()) fields += fmt::format("int stores[2][{}];\n", cells);
      for (const ir::VariableId variable : passed_to_helpers(walk))
        fields += fmt::format("{} {}_of[{}];\n", type_of(variable), spelling().name(variable), cells);
      for (std::size_t slot = 0; slot < walk.slots.size(); ++slot) {
        fields += fmt::format("{} slot{}[2][{}][{} + 1];\n", spelling().type(walk.slots[slot].type), slot,
                              cells, schedule().depth);
      }
      members += fmt::format("struct {{\n{}}} walk{};\n", indented(fields), at);
    }
    return fmt::format("__shared__ union {{\n{}}} {};\n", indented(members), room_);
  }

  static std::vector<ir::VariableId> passed_to_helpers(const Walk& walk) {
    std::vector<ir::VariableId> passed = walk.invariants;
    passed.push_back(walk.begin);
    return passed;
  }

  // An error returns from the lambda, and the thread then goes on to the barriers.
  std::string unless_it_fails(const std::string& code) const {
    return fmt::format("{0} = false;\n[&] {{\n{1}}}();\n", is_running_,
                       indented(code + is_running_ + " = true;\n"));
  }

  std::string leg(const ir::Block& block) {
    if (block.empty()) return "";
    const std::string code = "{\n" + indented(cell_block(block, lasting_)) + "}\n";
    return fmt::format("if ({}) {{\n{}}}\n", is_running_, indented(unless_it_fails(code)));
  }

  std::string walk(const Walk& walk, std::size_t number) {
    // A look at the start would cost a short launch a quarter of its time.
    constexpr int first_look = 2048;
    const std::string type = count_type(walk);
    const std::string& begin = spelling().name(walk.begin);
    const std::string& end = spelling().name(walk.end);
    std::string told = fmt::format("{0}.count[threadIdx.x] = {1} && {2} < {3} ? {4}({3}) - {4}({2}) : 0;\n",
                                   shared_, is_running_, begin, end, type);
    for (const ir::VariableId variable : passed_to_helpers(walk))
      told += fmt::format("{0}.{1}_of[threadIdx.x] = {1};\n", shared_, spelling().name(variable));

    std::string text = fmt::format("auto& {} = {}.walk{};\n", shared_, room_, number);
    if (number > 0) text += "__syncthreads();\n";
    text +=
        fmt::format("if (threadIdx.x < {}) {{\n{}}}\n__syncthreads();\n", schedule().across, indented(told));
    text += fmt::format("{0} {1} = 0;\nfor (const {0} {2} : {3}.count) {1} = {2} > {1} ? {2} : {1};\n", type,
                        longest_, count_, shared_);
    text += place_in_block(walk);

    std::string round = stop_together(done_, first_look);
    round += fmt::format("const int {} = {} / {} % 2;\n", slab_, done_, schedule().depth);
    round += fmt::format("if (threadIdx.x >= {}) {{\n{}}} else ", schedule::warp_size, indented(help(walk)));
    round += fmt::format("if (threadIdx.x < {} && {} > 0) {{\n{}}}\n", schedule().across, done_,
                         indented(go_through_slab(walk)));
    return text + fmt::format("for ({0} {1} = 0; {2} > 0 && {1} < {2} + {3}; {1} += {4}) {{\n{5}}}\n", type,
                              done_, longest_, schedule().depth * (walk.outputs.empty() ? 1 : 2),
                              schedule().depth, indented(round + "__syncthreads();\n"));
  }

  // Which cell the thread works for, and which of its helpers it is.
  std::string place_in_block(const Walk& walk) {
    const std::string helper = fmt::format("(threadIdx.x - {})", schedule::warp_size);
    const int divisor = walk.runs_along_trips ? schedule().down : schedule().across;
    return fmt::format("const int {} = threadIdx.x < {} ? threadIdx.x % {} : {} {} {};\n", own_,
                       schedule::warp_size, schedule().across, helper, walk.runs_along_trips ? '/' : '%',
                       divisor) +
           fmt::format("const int {} = {} {} {};\n", lane_, helper, walk.runs_along_trips ? '%' : '/',
                       divisor) +
           fmt::format("const {} {} = {}.count[{}];\n", count_type(walk), count_, shared_, own_);
  }

  std::string slot_at(std::size_t slot, const std::string& slab) const {
    return fmt::format("{}.slot{}[{}][{}][{}]", shared_, slot, slab, own_, step_);
  }

  std::string declare_counter(const Walk& walk, const std::string& trips) {
    return fmt::format("[[maybe_unused]] const {0} {1} = {0}({2} + ({3}));\n", type_of(walk.counter),
                       spelling().name(walk.counter), spelling().name(walk.begin), trips);
  }

  int copies() const { return schedule().depth / schedule().down; }

  std::string for_own_trips(const std::string& body) const {
    return counted_loop(
        copy_, std::to_string(copies()),
        fmt::format("const int {} = {} + {} * {};\n", step_, lane_, copy_, schedule().down) + body);
  }

  std::string store_outputs(const Walk& walk, std::set<ir::VariableId> given) {
    std::string text = declare_counter(walk, fmt::format("{} - {} + {}", done_, 2 * schedule().depth, step_));
    for (std::size_t at = 0; at < walk.outputs.size(); ++at) {
      const auto& [value, store] = walk.outputs[at];
      const auto slot =
          std::ranges::find(walk.slots, std::optional(value), &Walk::Slot::output) - walk.slots.begin();
      given.insert(value);
      const std::string body =
          fmt::format("const {} {} = {};\n", type_of(value), spelling().name(value), slot_at(slot, slab_));
      text += fmt::format("if ({} * {} + {} < {}) {{\n{}}}\n", step_, walk.outputs.size(), at,
                          spelling().name(walk.stores), indented(body + cell_block(store, given)));
    }
    return fmt::format("const int {} = {} < {} ? 0 : {}.stores[{}][{}];\n", spelling().name(walk.stores),
                       done_, 2 * schedule().depth, shared_, slab_, own_) +
           for_own_trips(text);
  }

  // A trip past the cell's last repeats that, so that no test keeps the loads apart.
  std::string help(const Walk& walk) {
    std::string text = fmt::format("[[maybe_unused]] const {} {} = {} + {};\n", counter_type(last_),
                                   counter(last_), corner_, own_);
    std::set<ir::VariableId> given{walk.counter};
    for (const ir::VariableId variable : passed_to_helpers(walk)) {
      given.insert(variable);
      text += fmt::format("const {0} {1} = {2}.{1}_of[{3}];\n", type_of(variable), spelling().name(variable),
                          shared_, own_);
    }
    std::string compute =
        declare_counter(walk, fmt::format("pc::at_most({} + {}, {} - 1)", done_, step_, count_));
    std::string publish;
    for (std::size_t slot = 0; slot < walk.slots.size(); ++slot) {
      const std::optional<ir::VariableId> term = walk.slots[slot].term;
      if (!term) continue;
      const std::string values = spelling().claim(spelling().name(*term) + "_of");
      given.insert(*term);
      text += fmt::format("{} {}[{}] = {{}};\n", type_of(*term), values, copies());
      compute += fmt::format("{}& {} = {}[{}];\n", type_of(*term), spelling().name(*term), values, copy_);
      publish += fmt::format("{} = {}[{}];\n", slot_at(slot, slab_), values, copy_);
    }
    const auto for_next_slab = [&](const std::string& body) {
      return publish.empty()
                 ? ""
                 : fmt::format("if ({} < {}) {{\n{}}}\n", done_, count_, indented(for_own_trips(body)));
    };
    text += for_next_slab(compute + cell_block(walk.ahead, given));
    if (!walk.outputs.empty()) text += store_outputs(walk, given);
    return text + for_next_slab(publish);
  }

  std::string go_through_slab(const Walk& walk) {
    constexpr int heaviest_round = 256;
    const int depth = schedule().depth;
    const std::string slab = slab_ + " ^ 1";
    std::string trip = declare_counter(walk, fmt::format("{} - {} + {}", done_, depth, step_));
    std::set<ir::VariableId> given = lasting_;
    given.insert({walk.counter, walk.stores});
    for (std::size_t at = 0; at < walk.slots.size(); ++at) {
      const auto& [type, term, output] = walk.slots[at];
      if (term)
        trip += fmt::format("const {} {} = {};\n", spelling().type(type), spelling().name(*term),
                            slot_at(at, slab));
      if (output)
        trip +=
            fmt::format("{}& {} = {};\n", spelling().type(type), spelling().name(*output), slot_at(at, slab));
      for (const std::optional<ir::VariableId>& variable : {term, output}) {
        if (variable) given.insert(*variable);
      }
    }
    trip += cell_block(walk.trip, given);
    const auto fitting = static_cast<unsigned>(heaviest_round / std::max(schedule::weight_of(walk.trip), 1));
    const std::string loop =
        counted_loop(step_,
                     fmt::format("int(pc::at_most<{}>({} - ({} - {}), {}))", count_type(walk), count_, done_,
                                 depth, depth),
                     trip, static_cast<int>(std::bit_floor(std::clamp(fitting, 1U, 32U))));
    std::string text = fmt::format("if ({} && {} - {} < {}) {{\n{}}}\n", is_running_, done_, depth, count_,
                                   indented(unless_it_fails(loop)));
    if (walk.outputs.empty()) return text;
    return fmt::format("int {0} = 0;\n{1}{2}.stores[{3}][{4}] = {0};\n", spelling().name(walk.stores), text,
                       shared_, slab, own_);
  }

  const schedule::WalkPlan& plan_;
  std::size_t last_;  // The axis along which a block's cells lie.
  std::set<ir::VariableId> lasting_;
  std::string corner_ = spelling().claim("corner");
  std::string is_running_ = spelling().claim("is_running");
  std::string room_ = spelling().claim("room");
  std::string shared_ = spelling().claim("shared");
  std::string longest_ = spelling().claim("longest");
  std::string count_ = spelling().claim("count");
  std::string done_ = spelling().claim("done");
  std::string slab_ = spelling().claim("slab");
  std::string step_ = spelling().claim("step");
  std::string own_ = spelling().claim("own");
  std::string lane_ = spelling().claim("lane");
  std::string copy_ = spelling().claim("copy");
};

}  // namespace

Emitted print_walks(const schedule::Scheduled& scheduled, bool stoppable, std::string_view suffix) {
  return WalkPrinter(scheduled, stoppable).print(suffix);
}

}  // namespace percuda::emit
