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
      frames_(all.frames),
      expressions_(all.expressions),
      containers_(all.containers),
      assignments_(all.assignments),
      piece_lists_(all.piece_lists),
      calls_(all.calls),
      exceptions_(all.exceptions) {}

// Gives what emits the way back.
std::function<void()> LocalLowering::put_aside(const ExprPtr& place, Span span) {
  const ExprPtr old = builder_.copy(place);
  if (place->as<Read>()) {
    builder_.note_local(place);
    return [=, this] { assignments_.assign(place, old, span); };
  }
  const ExprPtr& whole = place->operands[0];
  if (place->is(Form::Entry)) {
    const ExprPtr existed = builder_.copy(make(span, Form::Exists, {place}));
    return [=, this] {
      Block back = builder_.capture([&] { assignments_.assign(place, old, span); });
      builder_.branch(existed, std::move(back),
                      builder_.capture([&] { containers_.edit(Edit::How::Delete, place->operands, span); }));
    };
  }
  const ExprPtr length = builder_.copy(length_of(whole));
  const ExprPtr element = make(span, Form::Element, {whole, builder_.copy(index_from_start(*place))});
  return [=, this] {
    assignments_.assign(element, old, span);
    builder_.branch(operation(Operator::Less, element->operands[1], length), {}, builder_.capture([&] {
      calls_.own_library_function("trim", {whole, length}, span, Context::Void);
    }));
  };
}

// `local` makes a new scalar, so an alias of the old one keeps its value. Here it would not.
void LocalLowering::require_no_alias(const Expr& place, Span next) {
  for (const Frame& caller : frames_.all()) {
    const auto is_place = [&](const ExprPtr& argument) { return same(*argument, place); };
    if (caller.callee && caller.callee->sub && std::ranges::any_of(caller.arguments, is_place) &&
        uses_arguments_from(*caller.callee->sub, &caller == &frames_.top() ? next : caller.statement)) {
      not_supported(place.span, "`local` of a variable that is in @_",
                    "copy the arguments to `my` variables first");
    }
  }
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
    const ExprPtr place =
        takes_list(target) || !kernel_.is_plain() ? nullptr : builder_.settle(expressions_.scalar(target));
    const bool is_outer = place && place->as<Read>() && builder_.is_outer(place->as<Read>()->variable);
    if (!is_outer && (!place || !place->is_part() || target.as<ast::Variable>())) {
      not_supported(frames_.shown(target.span), "`local` of this", "use `my`, and pass the value to helpers");
    }
    require_no_alias(*place, {statement.span.source, statement.span.end, statement.span.end});
    ways_back.push_back(put_aside(place, span));
    assignments_.assign(place, values[position], span);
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
