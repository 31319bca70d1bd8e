#include "src/parallel/sizing.hpp"

#include <algorithm>
#include <utility>

namespace percuda::parallel {
namespace {

constexpr Int128 most_local_elements = 1024;
constexpr Int128 most_buffer_elements = Int128{1} << 27;
// For a list that a `while` loop fills, say.
constexpr std::int64_t usual_capacity = 64;

struct Reach {
  std::vector<ir::Polynomial> lengths;  // The greatest of them is enough for the stores that have a bound.
  bool is_bounded = true;
};

Reach reach_of(ArrayId array, std::size_t axis, std::size_t rank, const ir::References& references) {
  Reach reach;
  for (const ir::Reference& reference : references.all) {
    if (reference.mode == ir::Reference::Mode::Load || !reference.touches(array)) continue;
    const std::vector<ir::Polynomial> bounds =
        reference.subscripts.size() == rank ? reference.domain.bounds_of(reference.subscripts[axis].bounds)
                                            : std::vector<ir::Polynomial>{};
    reach.is_bounded &= !bounds.empty();
    for (const ir::Polynomial& bound : bounds) ir::add_bound(reach.lengths, bound + 1);
  }
  return reach;
}

std::vector<ir::Polynomial> capacity_for(ArrayId array, std::size_t axis, const ir::Kernel& kernel,
                                         const ir::References& references) {
  Reach reach = reach_of(array, axis, kernel[array].rank, references);
  if (!reach.is_bounded) ir::add_bound(reach.lengths, ir::Polynomial(usual_capacity));
  return reach.lengths;
}

// One more than the greatest index along the axis that any store has, by an inspector. That is run only for a
// list that starts empty: any other has most likely been given its length.
ExprPtr inspected_length(Iterations& loop, ArrayId array, int axis, const Unknowns& unknowns) {
  Control& control = loop.control;
  const ExprPtr top = control.slot("top", Primitive::I64, ir::Sharing::Updated);
  const ExprPtr length = ir::extent(loop.kernel, ir::whole_array(loop.kernel, array), axis);
  Block cell = loop.cell({});
  ir::rewrite_statements(cell, [&](Stmt stmt, Block& out) {
    const ir::Expr* test = is_bail_out(stmt) ? stmt.as<ir::Check>()->condition.get() : nullptr;
    const auto is_length = [&](const ir::Expr& node) {
      return node.as<ir::Extent>() && node.as<ir::Extent>()->axis == axis &&
             is_part_of(*node.operands[0], array);
    };
    if (test && test->is(Op::InBounds) && any_node(test->operands[1], is_length))
      out.push_back(
          update_of(loop.kernel, Combiner::Greatest, Op::Less, top, word(0), test->operands[0], stmt.span));
    out.push_back(std::move(stmt));
  });
  std::optional<Block> inspector =
      inspector_of(loop.kernel, cell, {top->as<ir::WholeArray>()->array}, unknowns);
  if (!inspector) return word(0);
  control.put(top, word(-1));
  control.emit(when(is_equal(ir::convert(Primitive::I64, length), word(0)),
                    {control.nest({{loop.number, loop.read(loop.count)}}, std::move(*inspector))}));
  return control.speculate(plus(Control::value_in(top), word(1)));
}

ExprPtr length_for(Iterations& loop, ArrayId array, int axis, const ir::References& references,
                   const Unknowns& unknowns) {
  const Reach reach = reach_of(array, axis, loop.kernel[array].rank, references);
  ExprPtr length = loop.control.greatest_of(reach.lengths, references.definitions);
  return reach.is_bounded ? length
                          : loop.control.hold(larger(length, inspected_length(loop, array, axis, unknowns)));
}

// Gives the capacity if that is a constant, and else more than a local array may have.
std::int64_t set_capacity(Iterations& loop, VariableId capacity, const std::vector<ir::Polynomial>& lengths,
                          const ir::References& references) {
  const std::optional<std::int64_t> known = lengths.empty()       ? 1
                                            : lengths.size() == 1 ? lengths[0].as_constant()
                                                                  : std::nullopt;
  const std::int64_t length = std::max<std::int64_t>(known.value_or(most_local_elements + 1), 1);
  loop.control.emit(
      assign(capacity, known ? word(length) : loop.control.greatest_of(lengths, references.definitions)));
  return length;
}

void require_modest(Control& control, const std::vector<ExprPtr>& extents, Int128 most) {
  ExprPtr size = word(1);
  for (const ExprPtr& extent : extents) size = control.speculate(times(size, extent));
  control.require(is_at_most(size, word(most)));
}

}  // namespace

std::set<ArrayId> size_private_arrays(Iterations& loop, const ir::References& references) {
  std::set<ArrayId> large;
  for (const auto& [array, capacities] : loop.draft.capacities) {
    const auto mentions = [&, capacities = capacities, array = array](const Stmt& stmt) {
      return any_node(stmt, [&](const ir::Expr& node) {
        return variable_of(node) == capacities.front() ||
               (node.as<ir::WholeArray>() && is_part_of(node, array));
      });
    };
    if (!find_stmt(loop.body, mentions)) continue;
    std::vector<ExprPtr> extents{ir::whole_array(loop.kernel, array), loop.read(loop.count)};
    Int128 elements = 1;
    for (std::size_t axis = 0; axis < capacities.size(); ++axis) {
      const std::int64_t length =
          loop.sized.contains(capacities[axis])
              ? most_local_elements + 1
              : set_capacity(loop, capacities[axis], capacity_for(array, axis, loop.kernel, references),
                             references);
      loop.kernel[array].shape[axis] = length;
      elements *= length;
      extents.push_back(loop.read(capacities[axis]));
    }
    if (elements <= most_local_elements) continue;
    extents.resize(loop.kernel[array].rank + 2, word(2));
    require_modest(loop.control, {extents.begin() + 1, extents.end()}, most_buffer_elements);
    loop.control.perform(Routine::Allocate, std::move(extents));
    large.insert(array);
  }
  return large;
}

void move_to_buffer(Block& code, ir::Kernel& kernel, ArrayId array) {
  kernel[array].role = ir::Array::Role::Argument;
  kernel[array].shape.clear();
  ++kernel[array].rank;
  const ExprPtr buffer = ir::whole_array(kernel, array);
  ir::for_each_stmt(code, [&](Stmt& stmt) {
    auto* allocation = stmt.as<ir::Perform>();
    if (allocation && allocation->routine == Routine::Allocate && is_part_of(*allocation->operands[0], array))
      allocation->operands[0] = buffer;
    auto* nest = stmt.as<ir::Parallel>();
    if (!nest) return;
    const ExprPtr row = ir::apply(Op::Row, {buffer, ir::read(kernel, nest->axes.front().counter)});
    ir::rewrite_bottom_up(nest->body, [&](const ExprPtr& node) {
      return node->as<ir::WholeArray>() && is_part_of(*node, array) ? row : node;
    });
  });
}

std::set<ArrayId> unsized_arrays(Iterations& loop, const ir::References& references) {
  std::set<ArrayId> unsized;
  for (const ir::Reference& reference : references.all) {
    const ArrayId array = reference.origins.front();
    const auto* list = loop.draft.source_of<PackedList>(array);
    const auto* output = loop.draft.source_of<ListOutput>(array);
    if (reference.mode == ir::Reference::Mode::Load) continue;
    if (output || (list && list->levels.back().is_padded))
      unsized.insert(reference.origins.begin(), reference.origins.end());
  }
  for (std::size_t at = 0; at < loop.draft.sources.size(); ++at) {
    const auto* output = loop.draft.source_of<ListOutput>(static_cast<ArrayId>(at));
    if (output)
      unsized.insert({static_cast<ArrayId>(at), output->lengths.value_or(static_cast<ArrayId>(at))});
  }
  return unsized;
}

void grow_lists(Iterations& loop, const ir::References& references, Unknowns& unknowns) {
  for (const ArrayId array : std::set(unknowns.unsized)) {
    const auto* packed = loop.draft.source_of<PackedList>(array);
    if (!packed) continue;
    const std::vector<PackedList::Level> levels = packed->levels;
    std::vector<ExprPtr> operands{ir::whole_array(loop.kernel, array)};
    for (int axis = 0; axis < std::ssize(levels); ++axis)
      operands.push_back(levels[axis].is_padded ? length_for(loop, array, axis, references, unknowns)
                                                : word(0));
    loop.control.perform(Routine::Allocate, std::move(operands));
    unknowns.unsized.erase(array);
  }
}

void size_outputs(Iterations& loop, const ir::References& references, Unknowns& unknowns) {
  for (const ArrayId array : std::set(unknowns.unsized)) {
    const auto* found = loop.draft.source_of<ListOutput>(array);
    if (!found) continue;
    const ListOutput output = *found;
    const auto cursor = loop.draft.cursors.find(array);
    ExprPtr items = word(0);
    if (!output.appends) items = length_for(loop, output.lengths.value(), 0, references, unknowns);
    if (output.appends && loop.finals.contains(cursor->second))
      items = loop.control.hold(loop.control.speculate(loop.finals.at(cursor->second)));
    std::vector<ExprPtr> operands{ir::whole_array(loop.kernel, array), items};
    if (output.lengths) {
      operands.push_back(
          loop.control.greatest_of(capacity_for(array, 1, loop.kernel, references), references.definitions));
      loop.control.perform(Routine::Allocate, {ir::whole_array(loop.kernel, *output.lengths), items});
    }
    operands.resize(loop.kernel[array].rank + 1, word(2));
    loop.control.perform(Routine::Allocate, std::move(operands));
  }
  unknowns.unsized.clear();
}

}  // namespace percuda::parallel
