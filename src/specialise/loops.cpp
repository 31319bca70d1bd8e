#include "src/specialise/loops.hpp"

#include <algorithm>

#include "src/ir/make.hpp"
#include "src/specialise/typing.hpp"
#include "src/support/restore.hpp"

namespace percuda::specialise {

CountedLoops::CountedLoops(Typing& all)
    : source_(all.source),
      kernel_(all.kernel),
      writer_(all.writer),
      arithmetic_(all.arithmetic),
      effects_(all.effects),
      variables_(all.variables),
      statements_(all.statements),
      values_(all.values),
      elements_(all.elements) {}

void CountedLoops::count(const core::Stmt& stmt, const core::Count& count) {
  const Meeting head{&stmt, Side::Into};
  const ir::ExprPtr last = arithmetic_.to_signed(values_.number(*count.last), stmt.span);
  const ir::ExprPtr begin = writer_.copy(arithmetic_.to_signed(values_.number(*count.first), stmt.span));
  const ir::ExprPtr end = writer_.copy(arithmetic_.past(last, count.last->span));

  variables_.go_to(head);
  variables_.continue_from(head);
  variables_.set_kind(count.counter, {Sort::Int});
  const ir::VariableId counter = variables_.slot(count.counter, ir::Primitive::I64);
  const Value over = count.over ? values_.value(*count.over) : Value{};
  const Restore deeper = arithmetic_.guards().inside_loop();
  const Restore around(loops_through_, loops_through_);
  if (count.over && !source_.has_aliases) loops_through_.push_back(&stmt);
  const std::set<ListId> resized_before = effects_.take_resized();
  if (live_counts_.contains(&stmt)) {
    const auto done = static_cast<ir::LabelId>(UINT32_MAX / 2 + own_labels_++);
    ir::Block trip = writer_.capture([&] {
      const ir::ExprPtr size = elements_.length(elements_.container(*count.over, Sort::List));
      writer_.unless(ir::apply(ir::Op::Less, {ir::read(kernel_, counter), size}),
                     [&] { writer_.emit(ir::Leave{done}); });
      writer_.splice(statements_.block(count.body, head));
    });
    writer_.emit(ir::Region{
        done,
        {{stmt.span, ir::For{counter, begin, ir::integer(ir::Primitive::I64, INT64_MAX), std::move(trip)}}}});
  } else {
    writer_.emit(ir::For{counter, begin, end, statements_.block(count.body, head)});
  }
  if (std::ranges::any_of(over.kind.lists, [&](ListId list) { return effects_.is_resized(list); })) {
    has_grown_ |= live_counts_.insert(&stmt).second;
  }
  effects_.add_resized(resized_before);
  variables_.continue_from(head);
}

// The loop whose variable the element is, or null.
const core::Stmt* CountedLoops::loop_through(const core::Expr& element) const {
  const auto* counter = element.operands[1]->as<core::Read>();
  const auto* array = element.operands[0]->as<core::Read>();
  const auto found = std::ranges::find_if(loops_through_, [&](const core::Stmt* loop) {
    const core::Count& count = *loop->as<core::Count>();
    return counter && array && count.counter == counter->variable &&
           count.over->as<core::Read>()->variable == array->variable;
  });
  return found == loops_through_.end() ? nullptr : *found;
}

}  // namespace percuda::specialise
