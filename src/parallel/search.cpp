#include "src/parallel/search.hpp"

#include "src/analysis/uses.hpp"

namespace percuda::parallel {
namespace {

// The iterations are searched in chunks, each several times as long as all before it, so that an early end
// wastes little.
constexpr Int128 growth_of_chunks = 7;
constexpr Int128 least_first_chunk = 8;
constexpr Int128 longest_first_chunk = 1 << 16;
constexpr Int128 most_chunk_of_all = Int128{1} << 29;
// An iteration past the end, which perl never runs, may never finish. After so many inner ones it gives up.
constexpr Int128 fuel_of_iteration = 1 << 22;

// Has a failing check, and an iteration that goes on too long, end the search as an exit does.
void stop_on_trouble(Block& inspector, const Block& stop, ir::Kernel& kernel) {
  const VariableId fuel = ir::add_variable(kernel, "fuel", Primitive::I64);
  const ExprPtr left = ir::read(kernel, fuel);
  ir::rewrite_statements(inspector, [&](Stmt stmt, Block& out) {
    if (const auto* check = stmt.as<ir::Check>())
      return out.push_back(when(negated(check->condition), stop, stmt.span));
    const auto* counted = stmt.as<ir::For>();
    if (stmt.as<ir::Loop>() ||
        (counted && counted->end->range.greatest - counted->begin->range.least > ir::most_short_trips)) {
      const Block burning{when(is_equal(left, word(0)), stop), assign(fuel, minus(left, word(1)))};
      ir::for_each_block(stmt,
                         [&](Block& body) { body.insert(body.begin(), burning.begin(), burning.end()); });
    }
    out.push_back(std::move(stmt));
  });
  inspector.insert(inspector.begin(), assign(fuel, word(fuel_of_iteration)));
}

}  // namespace

std::optional<Refusal> plan_search(Iterations& loop, const Unknowns& unknowns) {
  Control& control = loop.control;
  const std::set<ir::LabelId> exits = ir::labels_left_by(loop.body);
  const auto replace_exits = [&](Block& block, const Block& replacement) {
    ir::rewrite_statements(block, [&](Stmt stmt, Block& out) {
      if (stmt.as<ir::Leave>() && exits.contains(stmt.as<ir::Leave>()->label))
        return ir::append(out, replacement);
      out.push_back(std::move(stmt));
    });
  };
  const ExprPtr end = control.slot("end", Primitive::I64, ir::Sharing::Updated);
  const std::uint32_t labels = ir::first_free_label(loop.kernel.body);
  const ir::LabelId found{labels};
  const ir::LabelId searched{labels + 1};

  const VariableId stops = ir::add_variable(loop.kernel, "stops", Primitive::Bool);
  const Block stop{assign(stops, ir::boolean(true)), {loop.span, ir::Leave{found}}};
  const Stmt reporting = when(loop.read(stops), {update_of(loop.kernel, Combiner::Least, Op::Less, end,
                                                           word(0), loop.read(loop.number), loop.span)});
  Block cell = loop.cell({});
  replace_exits(cell, stop);
  std::optional<Block> inspector =
      inspector_of(loop.kernel, {{loop.span, ir::Region{found, std::move(cell)}}, reporting},
                   {end->as<ir::WholeArray>()->array}, unknowns);
  if (!inspector) return Refusal{"whether it ends depends on what it has done so far"};
  inspector->pop_back();
  stop_on_trouble(inspector->front().as<ir::Region>()->body, stop, loop.kernel);
  inspector->push_back(reporting);

  const ExprPtr count = loop.read(loop.count);
  const VariableId from = control.variable("from", word(0));
  const VariableId offset = ir::add_variable(loop.kernel, "offset", Primitive::I64);
  inspector->insert(inspector->begin(), {assign(loop.number, plus(loop.read(from), loop.read(offset))),
                                         assign(stops, ir::boolean(false))});
  const ExprPtr first_chunk =
      control.hold(smaller(larger(ir::apply(Op::Quotient, {count, word(512)}), word(least_first_chunk)),
                           word(longest_first_chunk)));
  Block round = control.capture([&] {
    const ExprPtr wanted = larger(
        first_chunk,
        times(smaller(loop.read(from), word(most_chunk_of_all / growth_of_chunks)), word(growth_of_chunks)));
    const ExprPtr chunk = control.hold(smaller(control.hold(wanted), minus(count, loop.read(from))));
    control.put(end, count);
    control.emit(control.nest({{offset, chunk}}, std::move(*inspector)));
    control.emit(assign(loop.count, Control::value_in(end)));
    control.emit(assign(from, plus(loop.read(from), chunk)));
    control.emit(when(is_at_most(count, loop.read(from)), {{{}, ir::Leave{searched}}}));
  });
  control.emit({loop.span, ir::Region{searched, {{loop.span, ir::Loop{std::move(round)}}}}});
  replace_exits(loop.body, {bail_out_unless(ir::boolean(false), loop.span)});
  loop.notes.insert(loop.notes.begin(), "it searches for the first iteration that leaves it");
  return std::nullopt;
}

}  // namespace percuda::parallel
