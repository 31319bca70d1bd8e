#include <fmt/core.h>

#include <map>

#include "src/emit/block_printer.hpp"
#include "src/ir/make.hpp"
#include "src/ir/types.hpp"
#include "src/schedule/lay_out.hpp"
#include "src/support/text.hpp"

namespace percuda::emit {
namespace {

namespace skeleton = schedule::skeleton;

class SkeletonPrinter final : public BlockPrinter {
 public:
  SkeletonPrinter(const skeleton::Skeleton& laid_out, const schedule::Schedule& schedule, bool stoppable)
      : BlockPrinter(laid_out.kernel, schedule, stoppable), skeleton_(laid_out) {
    if (laid_out.threads_share_cells) let_other_threads_write();
    for (const skeleton::Buffer& buffer : laid_out.buffers) buffers_.push_back(spelling().claim(buffer.name));
    for (const skeleton::Stream& stream : laid_out.streams)
      streams_.push_back(spelling().claim(spelling().name(stream.array) + "_stream"));
  }

 private:
  std::string attributes() override {
    const int blocks = skeleton_.resident_blocks;
    return fmt::format("__launch_bounds__({}{}) ", schedule().threads(),
                       blocks == 0 ? "" : fmt::format(", {}", blocks));
  }

  std::string parallel(const ir::Parallel& /*nest*/) override {
    const std::string shared = shared_buffers();
    return shared + lines(skeleton_.steps);
  }

  std::string lines(const skeleton::Steps& steps) {
    std::string text;
    for (const skeleton::Step& step : steps) {
      const std::string own = std::visit([&](const auto& node) { return this->lines(node); }, step.node);
      // Code declares variables of its own.
      const bool needs_braces = std::holds_alternative<skeleton::Run>(step.node) && &step != &steps.back();
      text += needs_braces && !own.empty() ? "{\n" + indented(own) + "}\n" : own;
    }
    return text;
  }

  std::string braced(const skeleton::Steps& steps) { return "{\n" + indented(lines(steps)) + "}"; }
  std::string spelt(const ir::ExprPtr& expr) { return spelling().expr(*expr); }
  const std::string& name(ir::VariableId variable) { return spelling().name(variable); }
  const std::string& name(skeleton::StreamId stream) const { return streams_[ir::index_of(stream)]; }

  std::string constant(ir::VariableId variable, const std::string& value) {
    return fmt::format("[[maybe_unused]] const {} {} = {};\n", spelling().type(variable), name(variable),
                       value);
  }

  // ---- Buffers ----

  std::string declaration(std::size_t number) {
    const skeleton::Buffer& buffer = skeleton_.buffers[number];
    std::string text = fmt::format("{} {}", spelling().type(buffer.type), buffers_[number]);
    for (const int extent : buffer.shape) text += fmt::format("[{}]", extent);
    return text;
  }

  std::string shared_buffers() {
    std::map<int, std::string> turns;
    for (std::size_t at = 0; at < buffers_.size(); ++at) {
      const std::optional<int> turn = skeleton_.buffers[at].shared_turn;
      if (!turn) continue;
      turns[*turn] += declaration(at) + ";\n";
      buffers_[at] = fmt::format("{}.turn{}.{}", room_, *turn, buffers_[at]);
    }
    std::string members;
    for (const auto& [turn, fields] : turns)
      members += fmt::format("struct {{\n{}}} turn{};\n", indented(fields), turn);
    return members.empty() ? "" : fmt::format("__shared__ union {{\n{}}} {};\n", indented(members), room_);
  }

  std::string spelt(const skeleton::Element& element) {
    std::string text = buffers_[ir::index_of(element.buffer)];
    if (element.slab) text += "[" + spelt(element.slab) + "]";
    for (const ir::ExprPtr& subscript : element.subscripts) text += "[" + spelt(subscript) + "]";
    return text;
  }

  std::string lines(const skeleton::Allocate& room) {
    return declaration(ir::index_of(room.buffer)) + " = {};\n";
  }

  std::string lines(const skeleton::Bind& bind) {
    if (!bind.is_written) return constant(bind.variable, spelt(bind.element));
    return fmt::format("{}& {} = {};\n", spelling().type(bind.variable), name(bind.variable),
                       spelt(bind.element));
  }

  std::string lines(const skeleton::Put& put) {
    return fmt::format("{} = {};\n", spelt(put.element), spelt(put.value));
  }

  // ---- Variables ----

  std::string lines(const skeleton::Let& let) {
    if (let.is_constant) return constant(let.variable, spelt(let.value));
    return fmt::format("[[maybe_unused]] {} {}{};\n", spelling().type(let.variable), name(let.variable),
                       let.value ? " = " + spelt(let.value) : "{}");
  }

  std::string lines(const skeleton::Set& set) {
    return fmt::format("{} = {};\n", name(set.variable), spelt(set.value));
  }

  // Arithmetic on it is cheaper without a sign.
  std::string lines(const skeleton::ThreadNumber& thread) {
    return fmt::format("[[maybe_unused]] const pc::u32 {} = threadIdx.x;\n", name(thread.variable));
  }

  std::string lines(const skeleton::BlockNumbers& block) {
    const std::size_t axes = block.variables.size();
    std::vector<std::string> within_launch(axes);
    std::string text;
    if (block.by_diagonal) {
      const std::string tile = spelling().claim("tile");
      text = fmt::format("const pc::TilePlace {} = pc::tile_by_diagonal<{}, {}>({});\n", tile,
                         schedule().down * schedule().rows, schedule().across * schedule().columns,
                         spelt(block.by_diagonal));
      within_launch[axes - 2] = tile + ".row";
      within_launch[axes - 1] = tile + ".column";
    }
    for (std::size_t axis = 0; axis < axes; ++axis)
      text += constant(block.variables[axis], block_along(axis, within_launch[axis]));
    return text;
  }

  std::string lines(const skeleton::NameCell& /*name*/) { return declare_cell(); }
  std::string lines(const skeleton::Run& run) { return cell_block(run.code, run.given); }

  // ---- Control ----

  std::string lines(const skeleton::Repeat& loop) {
    std::string text;
    if (loop.unrolling) {
      const bool is_full = loop.count->range == ir::Range::just(*loop.unrolling);
      text = is_full ? "#pragma unroll\n" : fmt::format("#pragma unroll {}\n", *loop.unrolling);
    }
    const std::string test = spelt(ir::apply(ir::Op::Less, {ir::read(kernel(), loop.counter), loop.count}));
    return text + fmt::format("for ({0} {1} = 0; {2}; ++{1}) {3}\n", spelling().type(loop.counter),
                              name(loop.counter), test, braced(loop.body));
  }

  std::string lines(const skeleton::While& loop) {
    return fmt::format("while ({}) {}\n", spelt(loop.condition), braced(loop.body));
  }

  std::string lines(const skeleton::Branch& branch) {
    const std::string text = fmt::format("if ({}) {}", spelt(branch.condition), braced(branch.then));
    return branch.otherwise.empty() ? text + "\n"
                                    : fmt::format("{} else {}\n", text, braced(branch.otherwise));
  }

  std::string lines(const skeleton::Attempt& attempt) { return "[&] " + braced(attempt.body) + "();\n"; }
  static std::string lines(const skeleton::EndThread& /*end*/) { return "return;\n"; }

  // ---- Barriers ----

  static std::string lines(const skeleton::Barrier& /*barrier*/) { return "__syncthreads();\n"; }

  std::string lines(const skeleton::Vote& vote) {
    return constant(vote.variable, "__syncthreads_or(" + spelt(vote.condition) + ")");
  }

  std::string lines(const skeleton::ShareTrips& trips) {
    return fmt::format("pc::share_trips<{}>({}, {}, {}, {});\n", schedule().threads(), name(trips.begin),
                       name(trips.end), name(trips.common_begin), name(trips.common_end));
  }

  std::string lines(const skeleton::StopTogether& stop) {
    if (!is_stoppable()) return "";
    return fmt::format("if (pc::block_should_stop({}, int({}))) return;\n", fault_name(), spelt(stop.trips));
  }

  // ---- Streams ----

  std::string lines(const skeleton::Open& open) {
    const skeleton::Stream& stream = skeleton_.streams[ir::index_of(open.stream)];
    const std::string type = spelling().claim(name(open.stream) + "_type");
    const std::string slabs = spelling().claim(spelling().name(stream.array) + "_slabs");
    const std::string element = spelling().element_type(stream.array);
    std::vector<ir::ExprPtr> offsets{open.size, open.first, open.per_trip, open.per_cell, open.last_cell};
    std::erase(offsets, nullptr);
    return fmt::format("using {} = pc::Stream<{}, {}, {}, {}, {}, {}, {}, {}, {}>;\n", type,
                       element.substr(element.rfind(' ') + 1), spelling().type(stream.held),
                       spelling().type(ir::index_type(kernel())), schedule().threads(), stream.lanes,
                       stream.own, schedule().depth, stream.runs_along_trips, stream.is_certain) +
           fmt::format("__shared__ {0}::Slabs {1};\n{0} {2}({1}, {3}.data, {4});\n", type, slabs,
                       name(open.stream), spelling().name(stream.array), spelling().arguments(offsets));
  }

  std::string lines(const skeleton::Fetch& fetch) {
    return fmt::format("{}.fetch<{}>({});\n", name(fetch.stream), !fetch.trips,
                       fetch.trips ? spelt(fetch.trips) : "");
  }

  std::string lines(const skeleton::Publish& publish) {
    const std::string prepare =
        publish.prepared ? fmt::format(", [&]({} {}) {{ return {}; }}", spelling().type(publish.loaded),
                                       name(publish.loaded), spelt(publish.prepared))
                         : "";
    return fmt::format("{}.publish({}{});\n", name(publish.stream), spelt(publish.slab), prepare);
  }

  std::string place_of(const skeleton::Take& take) {
    return spelling().arguments({take.slab, take.trip, take.lane});
  }
  std::string lines(const skeleton::Take& take) {
    return fmt::format("{}.read({});\n", name(take.stream), place_of(take));
  }

  std::string lines(const skeleton::Pick& pick) {
    const std::string element =
        pick.from ? fmt::format("{}.peek({}, {})", name(pick.stream), place_of(*pick.from), spelt(pick.cell))
                  : fmt::format("{}[{}]", name(pick.stream), spelt(pick.cell));
    return fmt::format("const {} {} = {};\n",
                       spelling().type(skeleton_.streams[ir::index_of(pick.stream)].held),
                       name(pick.variable), element);
  }

  std::string lines(const skeleton::AddProducts& products) {
    return fmt::format("pc::add_products({}, {}, {}, {}, {}, {});\n", buffers_[ir::index_of(products.sums)],
                       spelt(products.factor), name(products.by_row.stream), name(products.by_column.stream),
                       place_of(products.by_row), spelt(products.by_column.lane));
  }

  const skeleton::Skeleton& skeleton_;
  std::vector<std::string> buffers_;
  std::vector<std::string> streams_;
  std::string room_ = spelling().claim("room");
};

}  // namespace

Emitted print_skeleton(const schedule::Scheduled& scheduled, bool stoppable, std::string_view suffix) {
  const skeleton::Skeleton laid_out = schedule::lay_out(scheduled);
  return SkeletonPrinter(laid_out, scheduled.schedule, stoppable).print(suffix);
}

}  // namespace percuda::emit
