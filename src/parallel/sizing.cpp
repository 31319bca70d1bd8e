#include "src/parallel/sizing.hpp"

#include <algorithm>
#include <utility>

namespace percuda::parallel {
namespace {

constexpr Int128 most_local_elements = 1024;
constexpr Int128 most_buffer_elements = Int128{1} << 27;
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

std::vector<ir::Polynomial> capacity_for(ArrayId array, std::size_t axis, const Draft& draft,
                                         const ir::References& references) {
  if (draft.fixed_capacities.contains(array)) return {ir::Polynomial(draft.fixed_capacities.at(array))};
  Reach reach = reach_of(array, axis, draft.kernel[array].rank, references);
  if (!reach.is_bounded) ir::add_bound(reach.lengths, ir::Polynomial(draft.assumed.room));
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

// Gives the capacity if that is a constant, and else more than a local array may have. A list whose bound is
// known only at the launch gets the room that is assumed, as a local array is far quicker than a buffer.
std::int64_t set_capacity(Iterations& loop, VariableId capacity, const std::vector<ir::Polynomial>& lengths,
                          const ir::References& references, bool is_list) {
  Control& control = loop.control;
  const Assumptions& assumed = loop.draft.assumed;
  std::optional<std::int64_t> known = lengths.empty()       ? 1
                                      : lengths.size() == 1 ? lengths[0].as_constant()
                                                            : std::nullopt;
  ExprPtr bound = known ? nullptr : control.greatest_of(lengths, references.definitions);
  if (bound && is_list && !assumed.is_final) {
    const ExprPtr is_loose = is_less(word(most_local_elements), bound);
    if (assumed.room <= most_local_elements) {
      control.emit(guess_that(ir::apply(Op::Or, {is_at_most(bound, word(assumed.room)), is_loose}),
                              Guess::FitsPrivateArray, loop.span));
      known = assumed.room;
    }
    bound = smaller(bound, word(assumed.room));
  }
  const std::int64_t length = std::max<std::int64_t>(known.value_or(most_local_elements + 1), 1);
  control.emit(assign(capacity, known ? word(length) : bound));
  return length;
}

// How many iterations have their buffers at once. On the processor they should stay in its caches.
ExprPtr batch_for(Iterations& loop, const ExprPtr& elements) {
  constexpr Int128 elements_on_cpu = 1 << 22;
  constexpr int least_batch = 256;
  Control& control = loop.control;
  if (loop.draft.assumed.is_final) return loop.read(loop.count);
  const VariableId is_on_gpu = ir::add_variable(loop.kernel, "", Primitive::I64);
  control.perform(Routine::IsOnGpu, {word(0)}, is_on_gpu);
  const ExprPtr all = ir::apply(Op::Select, {is_equal(loop.read(is_on_gpu), word(0)), word(elements_on_cpu),
                                             word(most_buffer_elements)});
  const ExprPtr fitting = ir::apply(Op::Quotient, {all, larger(elements, word(1))});
  return control.hold(larger(smaller(loop.read(loop.count), larger(fitting, word(least_batch))), word(1)));
}

// Gives their product.
ExprPtr require_modest(Control& control, const std::vector<ExprPtr>& extents, Int128 most) {
  ExprPtr size = word(1);
  for (const ExprPtr& extent : extents) size = control.speculate(times(size, extent));
  control.require(is_at_most(size, word(most)));
  return size;
}

}  // namespace

PrivateBuffers size_private_arrays(Iterations& loop, const ir::References& references) {
  std::map<ArrayId, std::vector<ExprPtr>> large;
  ExprPtr all_elements = word(0);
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
              : set_capacity(loop, capacities[axis], capacity_for(array, axis, loop.draft, references),
                             references, loop.draft.private_lists.contains(array));
      loop.kernel[array].shape[axis] = length;
      elements *= length;
      extents.push_back(loop.read(capacities[axis]));
    }
    if (elements <= most_local_elements) continue;
    extents.resize(loop.kernel[array].rank + 2, word(2));
    all_elements = plus(all_elements, require_modest(loop.control, {extents.begin() + 2, extents.end()},
                                                     most_buffer_elements));
    large[array] = std::move(extents);
  }

  PrivateBuffers buffers{.batch = large.empty() ? nullptr : batch_for(loop, all_elements)};
  for (auto& [array, extents] : large) {
    extents[1] = buffers.batch;
    require_modest(loop.control, {extents.begin() + 1, extents.end()}, most_buffer_elements);
    loop.control.perform(Routine::Allocate, std::move(extents));
    buffers.arrays.insert(array);
  }
  return buffers;
}

namespace {

// A cell's number within its batch is its row of the buffers.
Stmt in_batches(ir::Kernel& kernel, Stmt whole, VariableId cell, const ExprPtr& batch) {
  auto& nest = *whole.as<ir::Parallel>();
  const ir::Parallel::Axis axis = nest.axes.front();
  const ExprPtr batches = ir::apply(Op::Quotient, {plus(axis.extent, minus(batch, word(1))), batch});
  return count_up(kernel, word(0), batches, whole.span, [&](const ExprPtr& number) {
    Block code;
    const ExprPtr first = hold(kernel, times(number, batch), code, whole.span);
    nest.axes.front() = {cell, hold(kernel, smaller(batch, minus(axis.extent, first)), code, whole.span)};
    nest.body.insert(nest.body.begin(),
                     assign(axis.counter, plus(first, ir::read(kernel, cell)), whole.span));
    code.push_back(whole);
    return code;
  });
}

}  // namespace

void move_to_buffers(Block& code, Draft& draft, const PrivateBuffers& buffers) {
  ir::Kernel& kernel = draft.kernel;
  std::map<ArrayId, ExprPtr> whole;
  for (const ArrayId array : buffers.arrays) {
    kernel[array].role = ir::Array::Role::Argument;
    kernel[array].shape.clear();
    ++kernel[array].rank;
    whole[array] = ir::whole_array(kernel, array);
  }
  const auto buffer_for = [&](const ExprPtr& node) {
    return node->as<ir::WholeArray>() && whole.contains(node->as<ir::WholeArray>()->array)
               ? whole.at(node->as<ir::WholeArray>()->array)
               : nullptr;
  };
  ir::rewrite_statements(code, [&](Stmt stmt, Block& out) {
    auto* allocation = stmt.as<ir::Perform>();
    if (allocation && allocation->routine == Routine::Allocate && buffer_for(allocation->operands[0]))
      allocation->operands[0] = buffer_for(allocation->operands[0]);
    auto* nest = stmt.as<ir::Parallel>();
    if (!nest) return out.push_back(std::move(stmt));
    const VariableId cell =
        draft.assumed.is_final ? nest->axes.front().counter : ir::add_variable(kernel, "", Primitive::I64);
    ir::rewrite_bottom_up(nest->body, [&](const ExprPtr& node) {
      return buffer_for(node) ? ir::apply(Op::Row, {buffer_for(node), ir::read(kernel, cell)}) : node;
    });
    out.push_back(draft.assumed.is_final ? std::move(stmt)
                                         : in_batches(kernel, std::move(stmt), cell, buffers.batch));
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

void find_filled_lists(Iterations& loop, const Stmt& whole, const ir::References& references) {
  const Block& body = whole.as<ir::For>()->body;
  for (const ir::Reference& store : references.all) {
    auto* const list = loop.draft.source_of<PackedList>(store.origins.front());
    if (!list || store.mode != ir::Reference::Mode::Store || store.origins.size() > 1 ||
        store.subscripts.size() > 1)
      continue;
    const auto touches_it = [&](const ir::Reference& other) { return other.touches(store.origins.front()); };
    list->is_filled = store.subscripts[0].exact == ir::Polynomial(loop.number) &&
                      store.subscripts[0].provisos.empty() &&
                      std::ranges::any_of(body, [&](const Stmt& stmt) { return &stmt == store.stmt; }) &&
                      std::ranges::count_if(references.all, touches_it) == 1;
  }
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
          loop.control.greatest_of(capacity_for(array, 1, loop.draft, references), references.definitions));
      loop.control.perform(Routine::Allocate, {ir::whole_array(loop.kernel, *output.lengths), items});
    }
    operands.resize(loop.kernel[array].rank + 1, word(2));
    loop.control.perform(Routine::Allocate, std::move(operands));
  }
  unknowns.unsized.clear();
}

}  // namespace percuda::parallel
