#include "src/parallel/private_lists.hpp"

#include <algorithm>

#include "src/analysis/uses.hpp"
#include "src/parallel/items.hpp"

namespace percuda::parallel {
namespace {

bool steps_by_one(const Stmt& stmt, VariableId variable) {
  const auto* const step = stmt.as<ir::Assign>();
  return step && step->variable == variable && step->value->is(Op::Add) &&
         variable_of(*step->value->operands[0]) == variable &&
         step->value->operands[1]->range == ir::Range::just(1);
}

// `before` and `after` get the code that goes around the loop.
void count_by_trips(ir::Kernel& kernel, ir::For& loop, VariableId length, Block& before, Block& after) {
  const auto step =
      std::ranges::find_if(loop.body, [&](const Stmt& stmt) { return steps_by_one(stmt, length); });
  if (step == loop.body.end()) return;
  const Span span = step->span;
  if (!loop.begin->as<ir::Constant>()) loop.begin = hold(kernel, loop.begin, before, span);
  const ExprPtr start = hold(kernel, ir::read(kernel, length), before, span);
  const auto length_at = [&](const ExprPtr& counter) { return plus(start, minus(counter, loop.begin)); };
  Block body;
  const ExprPtr now = hold(kernel, length_at(ir::read(kernel, loop.counter)), body, span);
  body.insert(body.end(), loop.body.begin(), step);
  substitute(body, length, now);
  Block rest(step + 1, loop.body.end());
  substitute(rest, length, plus(now, word(1)));
  ir::append(body, std::move(rest));
  loop.body = std::move(body);
  after.push_back(assign(length, length_at(larger(loop.end, loop.begin)), span));
}

}  // namespace

void count_lengths_by_trips(Draft& draft) {
  ir::rewrite_statements(draft.kernel.body, [&](Stmt stmt, Block& out) {
    Block after;
    auto* const loop = draft.private_lengths.empty() ? nullptr : stmt.as<ir::For>();
    if (loop && draft.kernel[loop->counter].type == ir::Type{Primitive::I64} &&
        ir::labels_left_by(loop->body).empty()) {
      for (const auto& [variable, count] : count_assignments(loop->body)) {
        if (count == 1 && draft.private_lengths.contains(variable))
          count_by_trips(draft.kernel, *loop, variable, out, after);
      }
    }
    out.push_back(std::move(stmt));
    ir::append(out, std::move(after));
  });
}

Stmt DenseList::for_each_item(ir::Kernel& kernel, Holds wanted, Span span,
                              const std::function<Block(const ExprPtr&, const ExprPtr&)>& each) const {
  return count_up(kernel, word(0), length, span, [&](const ExprPtr& index) {
    Block code;
    const ExprPtr item = hold(kernel, load_item(items, index, holds), code, span);
    ir::append(code, each(index, hold(kernel, widened_item(item, wanted, code, span), code, span)));
    return code;
  });
}

PrivateArray::PrivateArray(Draft& draft, const std::string& name, Holds holds)
    : kernel_(draft.kernel), holds_(holds), length_(ir::add_variable(kernel_, "length", Primitive::I64)) {
  const bool is_small = holds == Holds::Integers && draft.assumed.has_small_items && !draft.assumed.is_final;
  const ArrayId array =
      draft.add_private_array(name, is_small ? Storage::I32 : storage_for(holds), 1 + axes_of_item(holds), 1);
  items_ = ir::whole_array(kernel_, array);
  draft.private_lists.insert(array);
  draft.private_lengths.insert(length_);
  capacity_ = ir::read(kernel_, draft.capacities.at(array).front());
}

Stmt PrivateArray::require_room(const ExprPtr& length, Span span) const {
  return guess_that(both(is_at_most(word(0), length), is_at_most(length, capacity_)), Guess::FitsPrivateArray,
                    span);
}

Block PrivateArray::resize(const ExprPtr& length, Span span) const {
  return {require_room(length, span),
          count_up(kernel_, list().length, length, span,
                   [&](const ExprPtr& index) { return store_item(items_, index, hole_for(holds_), span); }),
          assign(length_, length, span)};
}

Block PrivateArray::lengthened_by(Block storing, Span span) const {
  storing.insert(storing.begin(),
                 guess_that(is_less(list().length, capacity_), Guess::FitsPrivateArray, span));
  storing.push_back(assign(length_, plus(list().length, word(1)), span));
  return storing;
}

Block PrivateArray::push(const ExprPtr& item, Span span) const {
  return lengthened_by(store_item(items_, list().length, item, span), span);
}

Block PrivateArray::pop(Span span) const {
  return {assign(length_, larger(minus(list().length, word(1)), word(0)), span)};
}

Block PrivateArray::append(const DenseList& other, Span span) const {
  const auto copy_element = [&](const ExprPtr& index) {
    return lengthened_by(
        {{span, ir::Store{items_, list().length, ir::apply(Op::Load, {other.items, index})}}}, span);
  };
  if (has_small_items(*items_) && has_small_items(*other.items))
    return {count_up(kernel_, word(0), other.length, span, copy_element)};
  return {other.for_each_item(kernel_, holds_, span,
                              [&](const ExprPtr&, const ExprPtr& item) { return push(item, span); })};
}

Block PrivateArray::repeat(const ExprPtr& count, Span span) const {
  Block code;
  DenseList pattern = list();
  pattern.length = hold(kernel_, pattern.length, code, span);
  // Each copy is written over the list from its start, the first on to itself.
  ir::append(code, clear(span));
  code.push_back(guess_that(is_at_most(count, capacity_), Guess::FitsPrivateArray, span));
  code.push_back(
      count_up(kernel_, word(0), count, span, [&](const ExprPtr&) { return append(pattern, span); }));
  return code;
}

}  // namespace percuda::parallel
