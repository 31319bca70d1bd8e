#include "src/parallel/nests/nest.hpp"

#include <algorithm>
#include <utility>

#include "src/analysis/invariants.hpp"

namespace percuda::parallel::nests {

Element Location::element_at(const ir::Kernel& kernel, std::vector<ExprPtr> coordinates) const {
  if (skew)
    coordinates[origin.size() - 1] =
        minus(coordinates[origin.size() - 1], times(skew, coordinates[origin.size() - 2]));
  for (std::size_t at = 0; at < origin.size(); ++at) coordinates[at] = minus(coordinates[at], origin[at]);
  if (coordinates.empty()) coordinates.push_back(word(0));
  Element element{ir::whole_array(kernel, array.value())};
  auto next = coordinates.begin();
  for (const std::vector<ExprPtr>& steps : pitches) {
    if (element.index) element.array = ir::apply(Op::Row, {element.array, element.index});
    element.index = ir::convert(Primitive::I64, *next++);
    for (const ExprPtr& pitch : steps) element.index = plus(times(element.index, pitch), *next++);
  }
  return element;
}

bool Reference::is_exact() const { return std::ranges::count(coordinates, nullptr) == 0; }

std::size_t Statement::loops_shared_with(const Statement& other) const {
  return std::ranges::mismatch(loops, other.loops, {}, &Loop::number, &Loop::number).in1 - loops.begin();
}

void Statement::redirect(Reference& reference, std::size_t location, const Element& element) {
  const auto is_it = [&](const ExprPtr& array, const ExprPtr& index) {
    return ir::same_form(*array, *reference.element.array) && ir::same_form(*index, *reference.element.index);
  };
  if (reference.writes) {
    ir::for_each_stmt(code, [&](Stmt& stmt) {
      auto* store = stmt.as<ir::Store>();
      if (store && is_it(store->array, store->index)) *store = {element.array, element.index, store->value};
    });
  } else {
    ir::rewrite_bottom_up(code, [&](const ExprPtr& node) {
      return node->is(Op::Load) && is_it(node->operands[0], node->operands[1])
                 ? ir::with_operands(node, {element.array, element.index})
                 : node;
    });
  }
  reference.location = location;
  reference.element = element;
}

Statement copy_statement(const Site& site, const isl::set& elements, const Location& from, const Location& to,
                         Span span) {
  Statement copy{{}, 0, {{}, elements}};
  std::vector<ExprPtr> coordinates;
  for (unsigned at = 0; at < elements.tuple_dim(); ++at) {
    copy.loops.push_back({-1, false, span});
    copy.scope.counters.push_back(site.affine.add_counter("element"));
    coordinates.push_back(ir::read(site.kernel, copy.scope.counters.back()));
  }
  const Element source = from.element_at(site.kernel, coordinates);
  const Element target = to.element_at(site.kernel, coordinates);
  copy.code.push_back(
      {span, ir::Store{target.array, target.index, ir::apply(Op::Load, {source.array, source.index})}});
  return copy;
}

}  // namespace percuda::parallel::nests
