#include <fmt/core.h>

#include "src/emit/block_level.hpp"
#include "src/emit/cuda_printer.hpp"
#include "src/ir/block.hpp"
#include "src/ir/make.hpp"
#include "src/ir/types.hpp"
#include "src/ir/walk.hpp"
#include "src/support/text.hpp"

namespace percuda::emit {
namespace {

class GpuBlocksPrinter final : public CudaPrinter {
 public:
  GpuBlocksPrinter(const ir::Kernel& kernel, bool stoppable)
      : CudaPrinter(kernel, stoppable),
        threads_(ir::threads_in(kernel.block)),
        counts_heads_(!kernel.allows_contraction || ir::has_checks(kernel.body)),
        whole_block_(spelling().claim("whole_block")) {
    result().block = kernel.block;
    result().threads_stay_together = !counts_heads_ && !stoppable;
    let_other_threads_write();
    spelling().add_shortcut([this](const ir::Expr& expr) { return hardware_index(expr); });
  }

 private:
  struct Axis {
    ir::VariableId counter;
    int side;
    std::string thread;
    std::string block;
  };

  std::string attributes() override { return fmt::format("__launch_bounds__({}) ", threads_); }

  std::string_view first_trip() const override { return "pc::first_trip_of_block"; }

  // A long loop looks for the signal to stop between stretches, so that its trips are as they were written.
  LoopFrame frame_of(const ir::For& loop) override {
    if (!is_stoppable() || is_short(loop)) return CudaPrinter::frame_of(loop);
    const std::string& counter = spelling().name(loop.counter);
    const std::string stop = spelling().claim(counter + "_stop");
    return {
        fmt::format(
            "for ({0} {1} = {2}; {1} < ({3});) {{\n{4}const {0} {5} = pc::stretch_from<{0}>({1}, {3}, {6});\n"
            "for (; {1} < {5}; ++{1}) ",
            spelling().type(loop.counter), counter, spelling().expr(*loop.begin), spelling().expr(*loop.end),
            start_of_trip(), stop, trips_name()),
        false, fmt::format("if ({} < {}) break;\n}}\n", counter, stop)};
  }

  // A subscript's remainder and quotient by the block's side are at hand.
  std::optional<std::string> hardware_index(const ir::Expr& expr) {
    if (!expr.is(ir::Op::Remainder) && !expr.is(ir::Op::Quotient)) return std::nullopt;
    const auto* dividend = ir::without_exact_conversions(expr.operands[0])->as<ir::Read>();
    for (const Axis& axis : axes_) {
      if (dividend && dividend->variable == axis.counter &&
          expr.operands[1]->range == ir::Range::just(axis.side)) {
        return fmt::format("{}({})", spelling().type(expr.type),
                           expr.is(ir::Op::Remainder) ? axis.thread : axis.block);
      }
    }
    return std::nullopt;
  }

  std::string declare_counter(const ir::Parallel& nest, int axis) {
    const ir::VariableId counter = nest.axes[axis].counter;
    const std::string& name = spelling().name(counter);
    const std::string first = spelling().claim(name + "_first");
    const auto type = std::get<ir::Primitive>(kernel()[counter].type);
    add_parameter({Parameter::Meaning::FirstOfAxis, type, 0, axis}, first);
    const char letter = "xyz"[nest.axes.size() - 1 - axis];
    const Axis& added =
        axes_.emplace_back(Axis{counter, kernel().block[axis], fmt::format("threadIdx.{}", letter),
                                fmt::format("{} + {}(blockIdx.{})", first, spelling().type(type), letter)});
    return fmt::format("[[maybe_unused]] const {0} {1} = ({2}) * {3} + {0}({4});\n", spelling().type(type),
                       name, added.block, added.side, added.thread);
  }

  std::string parallel(const ir::Parallel& nest) override {
    result().axes = static_cast<int>(nest.axes.size());
    std::string text;
    std::vector<std::string> blocks;
    std::vector<std::string> outside;
    for (int axis = 0; axis < result().axes; ++axis) {
      text += declare_counter(nest, axis);
      blocks.push_back(axes_.back().block);
      outside.push_back(fmt::format("{} >= {}", spelling().name(nest.axes[axis].counter),
                                    spelling().expr(*nest.axes[axis].extent)));
    }
    if (!ir::has_meetings(nest.body)) text += fmt::format("if ({}) return;\n", joined(outside, " || "));
    text += fmt::format("[[maybe_unused]] const pc::u64 {} = {} + {};\n", whole_block_,
                        first_thread_number(nest, blocks), threads_);
    text += fmt::format("[[maybe_unused]] const pc::u64 {} = {} - {} + pc::thread_in_block();\n\n",
                        cell_name(), whole_block_, threads_);
    return text + function_body(nest.body);
  }

  std::string head_count(const ir::Stmt& meeting, std::string_view function) {
    const std::size_t number = result().sites.size();
    const ir::Check check{nullptr, std::make_shared<const ir::Fault>(ir::skipped(meeting))};
    return fmt::format("if (!pc::{}<{}>({})) return {};\n", function, threads_, number,
                       report(check, whole_block_, {}));
  }

  std::string host_statement(const ir::Stmt& stmt) override {
    const ir::Perform& meeting = *stmt.as<ir::Perform>();
    if (!meeting.result) return counts_heads_ ? head_count(stmt, "block_meets") : "__syncthreads();\n";
    result().threads_stay_together = false;

    // A narrow value goes in fewer words.
    std::vector<ir::ExprPtr> operands = meeting.operands;
    const ir::ExprPtr narrow = ir::without_exact_conversions(operands[0]);
    if (narrow->primitive() != ir::Primitive::Bool) operands[0] = narrow;
    return (counts_heads_ ? head_count(stmt, "warp_meets") : "") +
           fmt::format("{} = pc::{}<{}>({});\n", spelling().name(*meeting.result),
                       ir::name_of(meeting.routine), threads_, spelling().arguments(operands));
  }

  // The old value is wanted, so it must be the very one that the hardware replaced.
  std::string update(const ir::Update& update) override {
    if (update.asked == ir::Update::Asked::No) return CudaPrinter::update(update);
    const Storage storage = update.array->array_type().storage;
    const std::string element = spelling().element(*update.array, *update.index);
    if (update.addend) {
      const char* const name = update.combiner == Combiner::Sum     ? "add"
                               : update.combiner == Combiner::Least ? "min"
                                                                    : "max";
      const std::string fetch =
          fmt::format("pc::fetch_{}({}, {})", name, element, spelling().stored(*update.addend, storage));
      return "{\n" + indented(update_from(update, fetch)) + "}\n";
    }
    const std::string shared = spelling().claim("shared");
    std::string attempt = update_from(update, shared + ".seen");
    attempt +=
        fmt::format("if ({}.swap_if_seen({})) break;\n", shared, spelling().stored(*update.value, storage));
    return fmt::format("for (pc::Shared {}({});;) {{\n{}}}\n", shared, element, indented(attempt));
  }

  int threads_;
  // With `fast`, and no check left that could end a thread, meetings are the bare instructions.
  bool counts_heads_;
  std::string whole_block_;
  std::vector<Axis> axes_;
};

}  // namespace

Emitted print_blocks_for_gpu(const ir::Kernel& kernel, bool stoppable, std::string_view suffix) {
  return GpuBlocksPrinter(kernel, stoppable).print(suffix);
}

}  // namespace percuda::emit
