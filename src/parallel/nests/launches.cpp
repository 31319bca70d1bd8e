#include "src/parallel/nests/launches.hpp"

#include <algorithm>
#include <utility>

#include "src/parallel/nests/cells.hpp"
#include "src/parallel/nests/expressions.hpp"
#include "src/support/restore.hpp"

namespace percuda::parallel::nests {
namespace {

constexpr std::size_t most_axes = 3;
constexpr int threads_of_team = 256;
constexpr int lanes_of_row = 32;

// The values of a step's coordinates.
struct Box {
  std::vector<Progression> sides;
  isl::set context;  // What is known inside it.
  isl::set points;
};

class LaunchWriter {
 public:
  LaunchWriter(const Site& site, const Nest& nest, ExprPtr is_on_gpu)
      : site_(site),
        kernel_(site.kernel),
        is_on_gpu_(std::move(is_on_gpu)),
        span_(nest.statements.front().loops.front().span) {}

  Block write(const Steps& steps, const isl::set& context) {
    Block code;
    for (const Step& step : steps) {
      if (step.kind == Step::Kind::Choice) {
        const ExprPtr test = step.condition ? ir::apply(Op::Or, {is_on_gpu_, step.condition}) : is_on_gpu_;
        code.push_back({span_, ir::If{test, write(step.body, context), write(step.otherwise, context)}});
      } else if (step.kind == Step::Kind::Loop) {
        write_loop(step, context, code);
      } else if (thread_) {
        write_shared_grid(step, context, code);
      } else {
        write_launch(step, context, code);
      }
    }
    return code;
  }

 private:
  ExprPtr held(const ExprPtr& value, Block& code, std::string name = {}) {
    if (value->operands.empty()) return value;
    const VariableId variable = ir::add_variable(kernel_, std::move(name), value->type);
    code.push_back(assign(variable, value, span_));
    return ir::read(kernel_, variable);
  }

  Box box_of(const Step& step, const isl::set& context, Block& code) {
    isl::set reached = isl::set::empty(context.space());
    if (step.values) return {{*step.values}, context, reached};
    for (const Piece& piece : step.pieces) reached = reached.unite(shadow_of(piece.instances));
    Box box{{}, context, as_dimensions(reached.coalesce(), step.coordinates)};
    for (std::size_t at = 0; at < step.coordinates.size(); ++at) {
      const Interval interval = interval_of(kernel_, box.points, at, context);
      const ExprPtr first = held(interval.first, code, kernel_[step.coordinates[at]].name + "_first");
      box.sides.push_back({first, held(minus(interval.end(), first), code), word(1)});
      box.context = box.context.intersect(as_parameters(interval.known, {&step.coordinates[at], 1}));
    }
    return box;
  }

  Stmt placing(VariableId coordinate, const Progression& side, const ExprPtr& number) const {
    return assign(coordinate, plus(side.first, times(number, side.stride)), span_);
  }

  void write_loop(const Step& step, const isl::set& context, Block& code) {
    const Box box = box_of(step, context, code);
    const Progression& side = box.sides.front();
    ir::For loop{ir::add_variable(kernel_, "step", Primitive::I64), word(0), side.count};
    loop.body.push_back(placing(step.coordinates.front(), side, ir::read(kernel_, loop.counter)));
    ir::append(loop.body, write(step.body, box.context));
    code.push_back({span_, std::move(loop)});
  }

  // Leading coordinates share the first axis, if there are more than `room`.
  std::vector<ir::Parallel::Axis> axes_for(const Step& step, const Box& box, std::size_t room, Block& cell) {
    std::vector<ir::Parallel::Axis> axes;
    const std::size_t count = box.sides.size();
    const std::size_t sharing = count > room ? count - room + 1 : 1;
    ExprPtr rest;
    for (std::size_t at = count; at-- > 0;) {
      const Progression& side = box.sides[at];
      const ExprPtr extent = larger(side.count, word(0));
      if (at + 1 >= sharing) {
        axes.insert(axes.begin(),
                    {ir::add_variable(kernel_, kernel_[step.coordinates[at]].name, Primitive::I64), extent});
        rest = ir::read(kernel_, axes.front().counter);
      } else {
        axes.front().extent = times(axes.front().extent, extent);
      }
      const ExprPtr length = larger(side.count, word(1));
      const bool is_alone = at >= sharing || at == 0;
      cell.push_back(
          placing(step.coordinates[at], side, is_alone ? rest : ir::apply(Op::Remainder, {rest, length})));
      if (!is_alone) rest = ir::apply(Op::Quotient, {rest, length});
    }
    return axes;
  }

  void write_launch(const Step& step, const isl::set& context, Block& code) {
    const bool has_teams = step.kind == Step::Kind::Teams;
    const Box box = box_of(step, context, code);
    Block cell;
    std::vector<ir::Parallel::Axis> axes = axes_for(step, box, most_axes - (has_teams ? 1 : 0), cell);
    if (has_teams) {
      axes.push_back({ir::add_variable(kernel_, "thread", Primitive::I64), word(threads_of_team)});
      const Restore inside(thread_, ir::read(kernel_, axes.back().counter));
      ir::append(cell, write(step.body, box.context));
    } else {
      if (axes.empty()) axes.push_back({ir::add_variable(kernel_, "once", Primitive::I64), word(1)});
      ir::append(cell, code_of_cell(site_, step.pieces, box.context));
    }
    Stmt launch = site_.control.nest(std::move(axes), std::move(cell));
    launch.span = step.pieces[principal_of(step.pieces)].statement->code.back().span;
    const VariableId first = launch.as<ir::Parallel>()->axes.front().counter;
    if (has_teams) site_.draft.threads_of_nests[first] = threads_of_team;
    if (step.kind == Step::Kind::Tiles) site_.draft.coarse_nests.insert(first);
    code.push_back(std::move(launch));
  }

  // The threads of a team take the cells in turns: along the last coordinate, or in rows along the last two.
  void write_shared_grid(const Step& step, const isl::set& context, Block& code) {
    const Box box = box_of(step, context, code);
    Block cell = code_of_cell(site_, step.pieces, box.context);
    const std::size_t count = box.sides.size();
    if (count == 0) cell = {when(is_equal(thread_, word(0)), std::move(cell), span_)};
    const int across = count == 1 ? threads_of_team : lanes_of_row;
    for (std::size_t at = count; at-- > 0;) {
      const int threads = at + 1 == count ? across : at + 2 == count ? threads_of_team / across : 1;
      const ExprPtr lane = at + 1 == count   ? ir::apply(Op::Remainder, {thread_, word(across)})
                           : at + 2 == count ? ir::apply(Op::Quotient, {thread_, word(across)})
                                             : word(0);
      cell = in_turns(step.coordinates[at], box.sides[at], lane, threads, most_values_along(box.points, at),
                      std::move(cell));
    }
    ir::append(code, std::move(cell));
    if (step.needs_barrier) code.push_back({span_, ir::Perform{Routine::SyncThreads}});
  }

  Block in_turns(VariableId coordinate, const Progression& side, const ExprPtr& lane, int threads,
                 std::optional<long> most, Block cell) {
    const VariableId turn = ir::add_variable(kernel_, "turn", Primitive::I64);
    const bool is_once = most && *most <= threads;
    const ExprPtr number = is_once ? lane : plus(lane, times(ir::read(kernel_, turn), word(threads)));
    cell.insert(cell.begin(), placing(coordinate, side, number));
    Block taken{when(is_less(number, side.count), std::move(cell), span_)};
    if (is_once) return taken;
    const ExprPtr turns = most
                              ? word((*most + threads - 1) / threads)
                              : ir::apply(Op::Quotient, {plus(side.count, word(threads - 1)), word(threads)});
    return {{span_, ir::For{turn, word(0), turns, std::move(taken)}}};
  }

  const Site& site_;
  ir::Kernel& kernel_;
  ExprPtr is_on_gpu_;
  Span span_;
  ExprPtr thread_;  // Inside a team.
};

}  // namespace

Block launches_for(const Site& site, const Nest& nest, const Steps& steps, const ExprPtr& is_on_gpu) {
  return LaunchWriter(site, nest, is_on_gpu).write(steps, nest.context);
}

}  // namespace percuda::parallel::nests
