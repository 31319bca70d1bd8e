#include "src/parallel/collapse.hpp"

#include <algorithm>

#include "src/analysis/uses.hpp"

namespace percuda::parallel {
namespace {

// A loop of so few iterations is better unrolled in the cell.
constexpr std::int64_t most_unrolled = 8;

bool starts_row(const Draft& draft, const Stmt& stmt) {
  return stmt.as<ir::Store>() && draft.has_lengths_of_rows(target_of(stmt)->array_type().origins.front());
}

bool can_be_axis(const Draft& draft, const Block& body, const ir::VariableSet& restarted) {
  const auto* inner = body.empty() ? nullptr : body.back().as<ir::For>();
  if (!inner || !ir::labels_left_by(inner->body).empty()) return false;
  const auto cannot_repeat = [&](const Stmt& stmt) {
    return !stmt.as<ir::Assign>() && !stmt.as<ir::Check>() && !stmt.as<ir::If>() && !starts_row(draft, stmt);
  };
  const ir::VariableSet assigned = ir::variables_set_in(inner->body);
  const auto is_carried = [&](VariableId variable) {
    return assigned.contains(variable) && !restarted.contains(variable);
  };
  const ir::Liveness liveness(inner->body);
  return !find_stmt(std::span(body).first(body.size() - 1), cannot_repeat) &&
         std::ranges::none_of(liveness.at_start_of(inner->body), is_carried);
}

}  // namespace

Nest collapse(Iterations& loop, const Stmt& whole, const ir::References& references, std::size_t levels,
              const ir::VariableSet& restarted) {
  Control& control = loop.control;
  Nest nest{{{loop.number, loop.read(loop.count)}}};
  std::span<const Stmt> body = std::span(whole.as<ir::For>()->body).subspan(1);
  ExprPtr cells = loop.read(loop.count);
  while (nest.axes.size() < levels && can_be_axis(loop.draft, {body.begin(), body.end()}, restarted)) {
    const ir::For& inner = *body.back().as<ir::For>();
    const ir::Domain& domain = references.loops.at(&body.back());
    const auto& [counter, begin, end] = domain.counters.back();
    if (!begin.exact || !end.exact || domain.has_counter(*begin.exact) || domain.has_counter(*end.exact))
      break;
    const ir::Polynomial length = *end.exact - *begin.exact;
    if (length.as_constant().value_or(most_unrolled + 1) <= most_unrolled) break;

    const ExprPtr extent = control.hold(control.value_of(length, references.definitions));
    control.require(is_less(word(0), extent));
    cells = control.speculate(times(cells, extent));
    const std::string name = loop.kernel[counter].name;
    nest.axes.push_back(
        {ir::add_variable(loop.kernel, name.empty() ? "" : name + "_number", Primitive::I64), extent});
    nest.collapsed.push_back(body.back().span);
    nest.body.insert(nest.body.end(), body.begin(), body.end() - 1);
    // Only the first of the cells that repeat it stores the length of a row.
    const ExprPtr is_first = is_equal(loop.read(nest.axes.back().counter), word(0));
    ir::rewrite_statements(nest.body, [&](Stmt stmt, Block& out) {
      out.push_back(starts_row(loop.draft, stmt) ? when(is_first, {stmt}, stmt.span) : std::move(stmt));
    });
    const ExprPtr first = control.hold(control.value_of(*begin.exact, references.definitions));
    nest.body.push_back(assign(counter, plus(first, loop.read(nest.axes.back().counter)), body.back().span));
    body = inner.body;
  }
  nest.body.insert(nest.body.end(), body.begin(), body.end());
  return nest;
}

}  // namespace percuda::parallel
