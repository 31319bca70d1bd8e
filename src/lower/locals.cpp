#include "src/lower/locals.hpp"

#include <algorithm>
#include <ranges>

#include "src/lower/lowering.hpp"
#include "src/lower/shapes.hpp"
#include "src/lower/unwinding.hpp"

namespace percuda::core {

LocalLowering::LocalLowering(Lowering& all)
    : kernel_(all.kernel),
      builder_(all.builder),
      hindsight_(all.hindsight),
      frames_(all.frames),
      expressions_(all.expressions),
      containers_(all.containers),
      assignments_(all.assignments),
      piece_lists_(all.piece_lists),
      calls_(all.calls),
      exceptions_(all.exceptions) {}

// Gives what emits the way back.
std::function<void()> LocalLowering::put_aside(const ExprPtr& place, Span span) {
  if (place->as<Read>()) {
    builder_.note_local(place);
    return put_scalar_aside(place, span);
  }

  const ExprPtr& whole = place->operands[0];
  if (place->is(Form::Entry)) {
    const ExprPtr existed = builder_.copy(make(span, Form::Exists, {place}));
    return [=, this, put_back = put_scalar_aside(place, span)] {
      Block back = builder_.capture(put_back);
      builder_.branch(existed, std::move(back),
                      builder_.capture([&] { containers_.edit(Edit::How::Delete, place->operands, span); }));
    };
  }
  const ExprPtr length = builder_.copy(length_of(whole));
  const ExprPtr element = make(span, Form::Element, {whole, builder_.copy(index_from_start(*place))});
  return [=, this, put_back = put_scalar_aside(element, span)] {
    put_back();
    builder_.branch(operation(Operator::Less, element->operands[1], length), {}, builder_.capture([&] {
      calls_.own_library_function("trim", {whole, length}, span, Context::Void);
    }));
  };
}

// An element or an entry may have other names in a kernel with aliases. They go with its cell.
std::function<void()> LocalLowering::put_scalar_aside(const ExprPtr& place, Span span) {
  if (!kernel_.has_aliases || !place->is_part()) {
    return [=, this, old = builder_.copy(place)] { assignments_.assign(place, old, span); };
  }
  const auto rebind = [=, this](const ExprPtr& cell) {
    containers_.edit(Edit::How::Rebind, {place->operands[0], place, cell}, span);
  };
  const ExprPtr old = builder_.cell_for(place);
  rebind(make_undef(span));
  return [=] { rebind(old); };
}

// `local` makes a new scalar, and an alias of the old one keeps its value.
bool LocalLowering::has_alias(const Expr& place, const ast::Expr& target, Span next) {
  const auto is_place = [&](const ExprPtr& alias) { return same(*alias, place); };
  const auto* named = target.as<ast::Variable>();
  const auto is_other_name = [&](const auto& bound) {
    return is_place(bound.second) && (!named || bound.first != named->name);
  };
  return std::ranges::any_of(frames_.all(), [&](const Frame& caller) {
    return std::ranges::any_of(caller.lexicals, is_other_name) ||
           (caller.callee && caller.callee->sub && std::ranges::any_of(caller.arguments, is_place) &&
            uses_arguments_from(*caller.callee->sub, &caller == &frames_.top() ? next : caller.statement));
  });
}

// Gives what emits the way back. `next` is the place after the statement.
std::function<void()> LocalLowering::localise(const ast::Expr& target, ExprPtr value, Span next, Span span) {
  ExprPtr place = takes_list(target) || !kernel_.is_plain() ? nullptr : expressions_.scalar(target);
  const bool is_named = target.as<ast::Variable>() != nullptr;
  if (place && is_named && place->is(Form::Entry)) {
    place = place->operands[0];
    value = builder_.new_cell(value, false);
  }
  const auto* read = place ? place->as<Read>() : nullptr;
  const bool is_outer = read && builder_.is_outer(read->variable) && builder_.is_writable(read->variable);
  if (!is_outer && (!place || !place->is_part() || is_named)) {
    not_supported(frames_.shown(target.span), "`local` of this", "use `my`, and pass the value to helpers");
  }
  place = builder_.settle(place);
  if (has_alias(*place, target, next)) {
    if (!is_outer)
      not_supported(place->span, "`local` of an element that has another name",
                    "copy it to a `my` variable first");
    hindsight_.learn(Need::LocalCells);
  }
  std::function<void()> way_back = put_aside(place, span);
  assignments_.assign(place, value, span);
  return way_back;
}

void LocalLowering::with_local(const ast::Expr& statement, const std::function<void()>& rest_of_block) {
  const Span span = frames_.shown(statement.span);
  const auto* assignment = statement.as<ast::Assignment>();
  const ast::Declaration& declaration = *local_in(statement);
  Pieces given;
  if (assignment)
    given = expressions_.evaluate(*assignment->value,
                                  declaration.parenthesised ? Context::PaddedList : Context::Scalar);
  Values values = piece_lists_.take_leading(given, declaration.targets.size(), false, span);
  for (ExprPtr& value : values) value = builder_.copy(value);

  std::vector<std::function<void()>> ways_back;
  for (std::size_t position = 0; position < values.size(); ++position) {
    const ast::Expr& target = *declaration.targets[position];
    if (const auto* named = target.as<ast::Variable>(); named && named->name == "$_") {
      frames_.declare(named->name, values[position], span);
      continue;
    }
    ways_back.push_back(localise(target, values[position],
                                 {statement.span.source, statement.span.end, statement.span.end}, span));
  }

  const auto restore = [&] {
    for (const auto& way_back : ways_back | std::views::reverse) way_back();
  };
  Block rest = builder_.capture(rest_of_block);
  clean_up_at_exits(builder_, rest, exceptions_.is_caught(), restore);
  builder_.splice(std::move(rest));
  restore();
}

}  // namespace percuda::core
