#include "src/emit/gang_printer.hpp"

#include <fmt/core.h>

#include <utility>

#include "src/emit/window_printer.hpp"
#include "src/ir/make.hpp"
#include "src/ir/walk.hpp"
#include "src/support/overloaded.hpp"
#include "src/support/restore.hpp"

namespace percuda::emit {

GangPrinter::GangPrinter(const ir::Kernel& kernel, const ir::CpuSchedule& schedule,
                         std::vector<bool> is_shared, ir::VariableSet varying)
    : CpuPrinter(kernel, schedule, std::move(is_shared)),
      nest_(*ir::parallel_loop_of(kernel)),
      lanes_(kernel, nest_.body, nest_.axes[schedule.lane_axis.value()].counter, std::move(varying)),
      places_(kernel),
      vectors_(kernel, spelling(), lanes_, &places_, !schedule.band_axis),
      on_(spelling().claim("on")) {}

// A store that straddles two cache lines costs as much as several, so the gangs start where a line does.
std::string GangPrinter::start_along(int axis, const std::string& first, const std::string& end) {
  const bool is_innermost = axis + 1 == std::ssize(nest_.axes) && axis == schedule().lane_axis;
  if (!is_innermost || schedule().band_axis || ir::has_loops(nest_.body)) return first;
  const ir::VariableSet own = ir::variables_set_in(nest_.body);
  for (const ir::Access& access : ir::accesses_in(nest_.body)) {
    const std::optional<schedule::Place> place =
        access.stmt->as<ir::Store>() && !access.is_load ? places_.of(access) : std::nullopt;
    if (!place || schedule::mentions_any(place->offset, own) ||
        schedule::stride_in_lanes(*place, lanes_) != ir::Polynomial(1))
      continue;
    vectors_.name_first_lane(first_wanted_ = first);
    return fmt::format("{0} - pc::lanes_before_line({1}.data + {2}, {3} - {0})", first,
                       spelling().name(place->array), vectors_.first_offset(*place), end);
  }
  return first;
}

void GangPrinter::name_first_cell(const std::vector<std::string>& counters) {
  counters_ = counters;
  vectors_.name_first_lane(first_lane());
}

std::string GangPrinter::lane_counter() {
  return fmt::format("const {0} {1} = {2} + __builtin_convertvector(pc::lane_numbers, {0});\n",
                     type_of(lanes_.counter()), spelling().name(lanes_.counter()), first_lane());
}

std::string GangPrinter::innermost(const ir::Parallel& nest, const std::vector<std::string>& counters,
                                   const std::vector<std::string>& ends) {
  name_first_cell(counters);
  const std::string& counter = spelling().name(lanes_.counter());
  const std::string& end = ends[schedule().lane_axis.value()];
  std::string text = lane_counter();
  text += first_wanted_.empty()
              ? fmt::format("pc::Mask {} = PC_MASK({} < {});\n", on_, counter, end)
              : fmt::format("pc::Mask {} = PC_WITHIN({}, {}, {});\n", on_, counter, first_wanted_, end);
  text += declare(ir::variables_set_in(nest.body));
  const std::string body = until_none_is_on(nest.body);
  return text + masks_ + body;
}

std::string GangPrinter::type_of(ir::VariableId variable) {
  const ir::Type& type = kernel()[variable].type;
  return lanes_.varies(variable) ? vectors_.type(type) : spelling().type(type);
}

std::string GangPrinter::declare(const ir::VariableSet& variables) {
  std::string text;
  for (const ir::VariableId variable : variables)
    text += fmt::format("{} {}{{}};\n", type_of(variable), spelling().name(variable));
  return text;
}

std::string GangPrinter::until_cells_end(std::span<const ir::Stmt> block, ir::LabelId cell) {
  const Exit& exit = exits_[cell] = {"", new_mask("left")};
  const std::string body = until_none_is_on(block);
  return std::exchange(masks_, {}) +
         fmt::format("{} = pc::Mask{{}};\nif (PC_ANY({})) {{\n{}}}\n", exit.left, on_, indented(body));
}

std::string GangPrinter::new_mask(std::string_view name) {
  std::string mask = spelling().claim(name);
  masks_ += fmt::format("pc::Mask {};\n", mask);
  return mask;
}

std::string GangPrinter::cell_in(const std::string& lane) {
  std::vector<std::string> counters = counters_;
  counters[schedule().lane_axis.value()] += " + " + lane;
  return cell_number(nest_, counters);
}

std::string GangPrinter::statements(std::span<const ir::Stmt> block) {
  std::string text;
  for (const ir::Stmt& stmt : block) {
    text += source_line(stmt);
    text += statement(stmt);
  }
  return text;
}

std::string GangPrinter::until_none_is_on(std::span<const ir::Stmt> block) {
  const std::string label = meeting_places_.emplace_back(spelling().claim("meet"));
  const std::string text = statements(block);
  meeting_places_.pop_back();
  return fmt::format("{}{}:;\n", text, label);
}

std::string GangPrinter::skip_if_none_is_on() const {
  return fmt::format("if (!PC_ANY({})) goto {};\n", on_, meeting_places_.back());
}

std::string GangPrinter::statement(const ir::Stmt& stmt) {
  return match(
      stmt.node, [&](const ir::Assign& assign) { return assignment(stmt, assign); },
      [&](const ir::Store& store) { return vectors_.store(store, on_); },
      [&](const ir::Update& update) { return update_each_lane(stmt, update); },
      [&](const ir::Check& test) { return check(test); },
      [&](const ir::If& choice) { return branch(stmt, choice); },
      [&](const ir::Loop& loop) {
        return "while (true) {\n" + indented(look_for_stop() + statements(loop.body)) + "}\n";
      },
      [&](const ir::For& loop) { return counted_loop(stmt, loop); },
      [&](const ir::Region& inner) { return region(stmt, inner); },
      [&](const ir::Leave& jump) { return leave(jump.label); },
      [&](const auto&) -> std::string {
        fail(Code::Internal, stmt.span, "internal error: lanes cannot run this statement");
      });
}

std::string GangPrinter::assignment(const ir::Stmt& stmt, const ir::Assign& assign) {
  const std::string& name = spelling().name(assign.variable);
  std::string value =
      lanes_.varies(assign.variable) ? vectors_.expr(*assign.value, on_) : spelling().expr(*assign.value);
  if (lanes_.keeps_others(stmt)) value = vectors_.select(assign.value->type, on_, value, name);
  return fmt::format("{} = {};\n", name, value);
}

// The first lane to fail is reported. Lanes before it go on, as they may yet fail too.
std::string GangPrinter::check(const ir::Check& check) {
  const std::string failing = new_mask("failing");
  const std::string lane = fmt::format("PC_FIRST({})", failing);
  std::vector<std::string> values;
  for (const ir::ExprPtr& value : check.values) {
    const char* const sign = value->type == ir::Type{ir::Primitive::Bool} ? "-" : "";
    values.push_back(lanes_.varies(*value)
                         ? fmt::format("{}({})[{}]", sign, vectors_.expr(*value, failing), lane)
                         : spelling().expr(*value));
  }
  const std::string on_failure = fmt::format("{};\n{} &= ~{};\n{}", report(check, cell_in(lane), values), on_,
                                             failing, skip_if_none_is_on());
  if (!lanes_.varies(*check.condition)) {
    return fmt::format("if (!({})) {{\n  {} = {};\n{}}}\n", spelling().expr(*check.condition), failing, on_,
                       indented(on_failure));
  }
  return fmt::format("{0} = {1} & ~{2};\nif (PC_ANY({0})) {{\n{3}}}\n", failing, on_,
                     vectors_.expr(*check.condition, on_), indented(on_failure));
}

// A scalar test that is true if the condition holds in any lane, where that only compares the lanes' counter
// with what they have in common. So gangs away from the edges of a stencil never compute a mask.
std::optional<std::string> GangPrinter::may_hold(const ir::Expr& condition) {
  if (!lanes_.varies(condition)) return "(" + spelling().expr(condition) + ")";
  const std::vector<ir::ExprPtr>& operands = condition.operands;
  if (condition.is(ir::Op::Or)) {
    const std::optional<std::string> first = may_hold(*operands[0]);
    const std::optional<std::string> second = may_hold(*operands[1]);
    return first && second ? std::optional(*first + " || " + *second) : std::nullopt;
  }
  const bool is_equality = condition.is(ir::Op::Equal);
  if (!is_equality && !condition.is(ir::Op::Less) && !condition.is(ir::Op::LessEqual)) return std::nullopt;

  const std::size_t axis = schedule().lane_axis.value();
  for (const int side : {0, 1}) {
    const auto* named = operands[side]->as<ir::Read>();
    if (!named || named->variable != nest_.axes[axis].counter || lanes_.varies(*operands[1 - side])) continue;
    const std::string other = spelling().expr(*operands[1 - side]);
    if (is_equality) return fmt::format("pc::u64({}) - {} < pc::gang", other, counters_[axis]);
    return fmt::format(fmt::runtime(side == 0 ? "{0} <= ({1})" : "({1}) < {0} + pc::gang"), counters_[axis],
                       other);
  }
  return std::nullopt;
}

std::string GangPrinter::branch(const ir::Stmt& stmt, const ir::If& branch) {
  if (!lanes_.diverges(stmt)) {
    const std::string head = fmt::format("if ({}) {{\n", spelling().expr(*branch.condition));
    const std::string then = indented(statements(branch.then));
    return head + then + "} else {\n" + indented(statements(branch.otherwise)) + "}\n";
  }
  const std::string taking = new_mask("taking");
  std::string text = fmt::format("{} = {} & {};\n", taking, on_, vectors_.expr(*branch.condition, on_));
  if (const std::optional<ir::LabelId> exit = ir::conditional_exit(stmt)) {
    text += fmt::format("{0} |= {1};\n{2} &= ~{1};\n{3}", exits_.at(*exit).left, taking, on_,
                        skip_if_none_is_on());
    const std::optional<std::string> is_near = may_hold(*branch.condition);
    return is_near ? fmt::format("if (__builtin_expect({}, false)) {{\n{}}}\n", *is_near, indented(text))
                   : text;
  }

  const std::string waiting = new_mask("waiting");
  const auto arm = [&](const ir::Block& block) {
    return fmt::format("if (PC_ANY({})) {{\n{}}}\n", on_, indented(until_none_is_on(block)));
  };
  text += fmt::format("{0} = {1} & ~{2};\n{1} = {2};\n", waiting, on_, taking) + arm(branch.then);
  if (!branch.otherwise.empty()) {
    text += fmt::format("{0} = {1};\n{1} = {2};\n{2} = {0};\n", taking, on_, waiting) + arm(branch.otherwise);
  }
  return text + fmt::format("{} |= {};\n", on_, waiting) + skip_if_none_is_on();
}

// Lanes that are waiting elsewhere are asked in their turn.
std::string GangPrinter::look_for_stop() {
  return fmt::format("if ({}) {{\n  {} = pc::Mask{{}};\n  goto {};\n}}\n",
                     must_stop(cell_in(fmt::format("PC_FIRST({})", on_))), on_, meeting_places_.back());
}

std::pair<std::string, std::string> GangPrinter::trip_of(const ir::Stmt& stmt, const ir::For& loop) {
  const auto within = vectors_.enter_loop(loop.counter);
  std::vector<schedule::RowWindow> found = schedule::find_row_windows(kernel(), places_, lanes_, stmt);
  if (found.empty()) return {"", statements(loop.body)};
  WindowPrinter windows(spelling(), vectors_, std::move(found));
  masks_ += windows.declarations();
  const std::string left =
      lanes_.diverges(stmt)
          ? ""
          : fmt::format("(pc::u64({}) - {})", spelling().expr(*loop.end), spelling().name(loop.counter));
  std::string trip = windows.before_trip(left, on_);
  trip += windows.stores() ? until_none_is_on(loop.body) : statements(loop.body);
  if (windows.stores()) trip += windows.after_trip(on_) + skip_if_none_is_on();
  return {windows.before_loop(), trip};
}

std::string GangPrinter::counted_loop(const ir::Stmt& stmt, const ir::For& loop) {
  const std::string& counter = spelling().name(loop.counter);
  const ir::ExprPtr goes_on = ir::apply(ir::Op::Less, {ir::read(kernel(), loop.counter), loop.end});
  const std::string begin =
      lanes_.varies(loop.counter) ? vectors_.expr(*loop.begin, on_) : spelling().expr(*loop.begin);
  if (!lanes_.diverges(stmt)) {
    const std::string head =
        fmt::format("for ({0} = {1}; {2}; ++{0}) {{\n", counter, begin, spelling().expr(*goes_on));
    const auto [before, trip] = trip_of(stmt, loop);
    return before + head + indented((is_short(loop) ? "" : look_for_stop()) + trip) + "}\n";
  }

  const std::string done = new_mask("done");
  const std::string staying = new_mask("staying");
  const std::string end = meeting_places_.emplace_back(spelling().claim("meet"));
  std::string trip = fmt::format("{0} = {1};\n{2} |= {3} & ~{0};\n{3} &= {0};\n", staying,
                                 vectors_.expr(*goes_on, on_), done, on_);
  const auto [before, rest] = trip_of(stmt, loop);
  trip += skip_if_none_is_on() + look_for_stop() + rest;
  meeting_places_.pop_back();
  return before +
         fmt::format("{0} = pc::Mask{{}};\nfor ({1} = {2};; {1} += 1) {{\n{3}}}\n{4}:\n{5} = {0};\n{6}", done,
                     counter, begin, indented(trip), end, on_, skip_if_none_is_on());
}

std::string GangPrinter::region(const ir::Stmt& stmt, const ir::Region& region) {
  if (!lanes_.diverges(stmt)) {
    const Exit& exit = exits_[region.label] = {spelling().claim("done")};
    return fmt::format("{}{}:;\n", statements(region.body), exit.label);
  }
  const Exit& exit = exits_[region.label] = {"", new_mask("left")};
  return fmt::format("{0} = pc::Mask{{}};\n{1}{2} |= {0};\n{3}", exit.left, until_none_is_on(region.body),
                     on_, skip_if_none_is_on());
}

std::string GangPrinter::leave(ir::LabelId label) const {
  const Exit& exit = exits_.at(label);
  if (exit.left.empty()) return fmt::format("goto {};\n", exit.label);
  return fmt::format("{0} |= {1};\n{1} = pc::Mask{{}};\ngoto {2};\n", exit.left, on_, meeting_places_.back());
}

// Lanes may update one element, so each runs the scalar code in turn, with its own values under the usual
// names.
std::string GangPrinter::update_each_lane(const ir::Stmt& stmt, const ir::Update& update) {
  ir::VariableSet varying;
  const auto note_reads = [&](const ir::Stmt& inner) {
    ir::for_each_node(inner, [&](const ir::ExprPtr& expr) {
      if (const auto* named = expr->as<ir::Read>(); named && lanes_.varies(named->variable)) {
        varying.insert(named->variable);
      }
    });
  };
  note_reads(stmt);
  ir::for_each_stmt(update.body, note_reads);

  const std::string lane = spelling().claim("lane");
  std::string parameters = "pc::u64 " + cell_name();
  std::string arguments = cell_in(lane);
  for (const ir::VariableId variable : varying) {
    parameters += fmt::format(", {} {}", spelling().type(kernel()[variable].type), spelling().name(variable));
    arguments += ", " + vectors_.in_lane(variable, lane);
  }
  return fmt::format(
      "pc::each_lane({}, [&](int {}) __attribute__((always_inline)) {{\n"
      "  [&]({}) __attribute__((always_inline)) {{\n{}  }}({});\n}});\n",
      on_, lane, parameters, indented(indented(this->update(update))), arguments);
}

}  // namespace percuda::emit
