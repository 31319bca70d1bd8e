// A thread is a function that returns at each meeting, and is called again to jump to just after it. What
// lives across a meeting is in the thread's frame; the other variables are the function's own.

#include <fmt/core.h>

#include <utility>

#include "src/analysis/liveness.hpp"
#include "src/emit/block_level.hpp"
#include "src/emit/cpu_printer.hpp"
#include "src/ir/block.hpp"
#include "src/ir/make.hpp"
#include "src/ir/types.hpp"
#include "src/ir/walk.hpp"
#include "src/support/text.hpp"

namespace percuda::emit {
namespace {

ir::VariableSet live_across_meetings(const ir::Block& body) {
  const ir::Liveness liveness(body);
  ir::VariableSet kept;
  ir::for_each_stmt(body, [&](const ir::Stmt& stmt) {
    // A loop reads its counter after each trip, whether or not its body does.
    if (const auto* loop = stmt.as<ir::For>(); loop && ir::has_meetings(loop->body))
      kept.insert(loop->counter);
    if (!ir::is_meeting(stmt)) return;
    for (const ir::VariableId variable : liveness.after(stmt)) {
      if (variable != stmt.as<ir::Perform>()->result) kept.insert(variable);
    }
  });
  return kept;
}

class CpuBlocksPrinter final : public CpuPrinter {
 public:
  CpuBlocksPrinter(const ir::Kernel& kernel, std::vector<bool> is_shared)
      : CpuPrinter(kernel, {}, std::move(is_shared)), threads_(ir::threads_in(kernel.block)) {
    result().block = kernel.block;
  }

 private:
  int copies_of_locals() const override { return 0; }

  std::string failure_of(ir::Fault fault, const std::string& number) {
    return report({nullptr, std::make_shared<const ir::Fault>(std::move(fault))}, number, {});
  }

  std::string parallel(const ir::Parallel& nest) override {
    result().axes = static_cast<int>(nest.axes.size());
    std::vector<std::string> blocks;
    std::vector<std::string> loops;
    for (int axis = 0; axis < result().axes; ++axis) {
      const std::string& name = spelling().name(nest.axes[axis].counter);
      blocks.push_back(spelling().claim(name + "_block"));
      loops.push_back(loop_along(nest, axis, blocks.back(), spelling().claim(name + "_end"), 1));
    }
    const std::string thread = thread_function(nest, blocks);
    std::string text = fmt::format(
        "const pc::u64 {0} = {1};\nconst auto {2} = {3};\nif (!pc::run_block({4}, {5}, {2}, [] {{}})) {{\n"
        "  return pc::fail({6}, {0} + {5}, {4}[pc::first_waiting({4}, {5})].meeting);\n}}\n",
        first_thread_, first_thread_number(nest, blocks), spelling().claim("resume"), thread, posts_,
        threads_, fault_name());
    text = nested(loops, std::move(text));
    const std::string no_memory = failure_of(
        {kernel().span, Code::Memory, {"out of memory for a block's threads"}}, std::to_string(threads_));
    return fmt::format(
        "struct {0} {{\n{1}}};\nconst pc::Frames<{0}> {2}({3});\nif (!{2}.of) return {4};\npc::Post "
        "{5}[{3}];\n{6}",
        spelling().claim("Frame"), indented(members_), frames_, threads_, no_memory, posts_, text);
  }

  std::string thread_function(const ir::Parallel& nest, const std::vector<std::string>& blocks) {
    std::string text =
        fmt::format("auto& {0} = {1}.of[{2}];\npc::Post& {3} = {4}[{2}];\nconst pc::u64 {5} = {6} + {2};\n",
                    frame_, frames_, thread_, post_, posts_, cell_name(), first_thread_);
    std::vector<std::string> outside;
    int stride = threads_;
    for (std::size_t axis = 0; axis < blocks.size(); ++axis) {
      const auto& [counter, extent] = nest.axes[axis];
      const int side = kernel().block[axis];
      text += fmt::format("const {} {} = {} * {} + int({} / {} % {});\n", spelling().type(counter),
                          spelling().name(counter), blocks[axis], side, thread_, stride /= side, side);
      outside.push_back(fmt::format("{} >= {}", spelling().name(counter), spelling().expr(*extent)));
    }
    text += fmt::format("if ({}) return void({}.state = pc::Post::State::Ended);\n", joined(outside, " || "),
                        post_);

    ir::VariableSet variables;
    text += declare_variables(nest.body, variables) + declare_local_arrays();
    for (const ir::Parallel::Axis& axis : nest.axes) variables.insert(axis.counter);
    const std::string body = separate_block(nest.body, variables);
    // Any `return` but those of a meeting and of the end is a failure, or a signal to stop.
    text += fmt::format(
        "const int {0} = {1}.waits() ? {1}.meeting : -1;\n{1}.state = pc::Post::State::Halted;\nswitch ({0}) "
        "{{\n{2}}}\n"
        "{3}{1}.state = pc::Post::State::Ended;\n",
        spelling().claim("meeting"), post_, indented(jumps_), body);
    return fmt::format("[&](pc::u32 {}) __attribute__((always_inline)) {{\n{}}}", thread_, indented(text));
  }

  // All at the start, as a jump may pass no declaration.
  std::string declare_variables(const ir::Block& body, ir::VariableSet& variables) {
    ir::for_each_stmt(body, [&](const ir::Stmt& stmt) {
      if (stmt.as<ir::Update>()) return;
      for (const ir::VariableId variable : ir::variables_set_by(stmt)) variables.insert(variable);
    });
    const ir::VariableSet kept = live_across_meetings(body);
    std::string text;
    for (const ir::VariableId variable : variables) {
      const std::string& name = spelling().name(variable);
      const std::string declaration = fmt::format("{} {}{{}};\n", spelling().type(variable), name);
      if (kept.contains(variable)) members_ += declaration;
      text += kept.contains(variable) ? fmt::format("auto& {0} = {1}.{0};\n", name, frame_) : declaration;
    }
    return text;
  }

  std::string declare_local_arrays() {
    std::string text;
    for (std::size_t at = 0; at < kernel().arrays.size(); ++at) {
      const auto id = static_cast<ir::ArrayId>(at);
      if (kernel()[id].role != ir::Array::Role::Local) continue;
      members_ += fmt::format("{} {}[{}];\n", spelling().element_type(id), spelling().name(id),
                              room_for(kernel()[id], 1));
      text += view_of(id, frame_ + "." + spelling().name(id));
    }
    return text;
  }

  LoopFrame frame_of(const ir::For& loop) override {
    const ir::ExprPtr goes_on = ir::apply(ir::Op::Less, {ir::read(kernel(), loop.counter), loop.end});
    return {fmt::format("for ({0} = {1}; {2}; ++{0}) ", spelling().name(loop.counter),
                        spelling().expr(*loop.begin), spelling().expr(*goes_on)),
            !is_short(loop)};
  }

  // A meeting has the number of the fault that it is to skip it.
  std::string host_statement(const ir::Stmt& stmt) override {
    const ir::Perform& meeting = *stmt.as<ir::Perform>();
    const std::size_t number = result().sites.size();
    result().sites.push_back({std::make_shared<const ir::Fault>(ir::skipped(stmt))});
    std::string wait = fmt::format("AtBarrier, {}, 0", number);
    if (meeting.routine == ir::Routine::Ballot) {
      wait = fmt::format("AtBallot, {}, {}", number, spelling().expr(*meeting.operands[0]));
    } else if (meeting.result) {
      wait = fmt::format("AtShuffle, {}, {}, pc::source_of_{}({} % pc::warp_size, {})", number,
                         spelling().expr(*meeting.operands[0]), ir::name_of(meeting.routine), thread_,
                         spelling().arguments({meeting.operands[1], meeting.operands[2]}));
    }
    const std::string label = spelling().claim("met");
    jumps_ += fmt::format("case {}: goto {};\n", number, label);
    std::string text = fmt::format("return {}.wait(pc::Post::State::{});\n{}:;\n", post_, wait, label);
    if (!meeting.result) return text;
    const ir::Type& brought =
        meeting.routine == ir::Routine::Ballot ? ir::Type{ir::Primitive::I64} : meeting.operands[0]->type;
    return text + fmt::format("{} = {}.take<{}>();\n", spelling().name(*meeting.result), post_,
                              spelling().type(brought));
  }

  int threads_;
  std::string thread_ = spelling().claim("thread");
  std::string first_thread_ = spelling().claim("first_thread");
  std::string frame_ = spelling().claim("frame");
  std::string frames_ = spelling().claim("frames");
  std::string post_ = spelling().claim("post");
  std::string posts_ = spelling().claim("posts");
  std::string members_;  // Of a frame.
  std::string jumps_;    // To each meeting.
};

}  // namespace

Emitted print_blocks_for_cpu(const ir::Kernel& kernel, std::vector<bool> is_shared) {
  // One processor runs all of a block.
  for (std::size_t at = 0; at < is_shared.size(); ++at) {
    if (kernel.arrays[at].role == ir::Array::Role::Shared) is_shared[at] = false;
  }
  return CpuBlocksPrinter(kernel, std::move(is_shared)).print();
}

}  // namespace percuda::emit
