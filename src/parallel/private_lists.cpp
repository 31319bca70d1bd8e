#include "src/parallel/private_lists.hpp"

#include "src/parallel/items.hpp"

namespace percuda::parallel {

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
  const ArrayId array = draft.add_private_array(name, storage_for(holds), 1 + axes_of_item(holds), 1);
  items_ = ir::whole_array(kernel_, array);
  draft.private_lists.insert(array);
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

Block PrivateArray::push(const ExprPtr& item, Span span) const {
  Block code{guess_that(is_less(list().length, capacity_), Guess::FitsPrivateArray, span)};
  ir::append(code, store_item(items_, list().length, item, span));
  code.push_back(assign(length_, plus(list().length, word(1)), span));
  return code;
}

Block PrivateArray::pop(Span span) const {
  return {assign(length_, larger(minus(list().length, word(1)), word(0)), span)};
}

Block PrivateArray::append(const DenseList& other, Span span) const {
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
