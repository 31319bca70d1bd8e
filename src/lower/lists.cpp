// Lowering lists. One has a length known when compiling, unless it is only looped over.

#include <fmt/core.h>

#include <algorithm>

#include "src/lower/lowerer.hpp"

namespace percuda::core {
namespace {

// A loop over more constants than this runs over a table, and is not unrolled.
constexpr std::size_t most_unrolled_constants = 8;

ExprPtr plus(const ExprPtr& left, Int128 right) {
  return make(left->span, Apply{Operator::Add}, {left, make_integer(left->span, right)});
}

ExprPtr minus(const ExprPtr& left, const ExprPtr& right) {
  return make(left->span, Apply{Operator::Subtract}, {left, right});
}

ExprPtr last_index(const ExprPtr& array) { return plus(make(array->span, Form::Length, {array}), -1); }

const ast::Binary* as_list_repeat(const ast::Expr& expr) {
  const auto* binary = expr.as<ast::Binary>();
  return binary && binary->op == ast::BinaryOp::Repeat && binary->left->as<ast::List>() ? binary : nullptr;
}

}  // namespace

void check_length(Int128 length, Span span) {
  if (length > longest_list) {
    not_supported(span, fmt::format("a list or a local array of over {} elements", longest_list),
                  "pass an array as a parameter");
  }
}

Values Lowerer::list(Expressions items) {
  Pieces pieces;
  add_pieces(items, pieces);
  return expand(pieces);
}

// Exactly `count` values, as a list assignment to that many scalars takes them.
Values Lowerer::leading_values(const ast::Expr& expr, std::size_t count) {
  Pieces pieces;
  add_pieces(expr, pieces, Context::PaddedList);
  Values leading = expand(pieces, count);
  if (leading.size() > count) {
    discard(Values(leading.begin() + static_cast<std::ptrdiff_t>(count), leading.end()));
  }
  leading.resize(count, make_undef(at(expr.span)));
  return leading;
}

void Lowerer::add_pieces(Expressions items, Pieces& pieces) {
  for (const ast::ExprPtr& item : items) add_pieces(*item, pieces);
}

void Lowerer::add_pieces(const ast::Expr& expr, Pieces& pieces, Context context) {
  if (const auto* comma = expr.as<ast::List>()) {
    for (const ast::ExprPtr& item : comma->items) {
      add_pieces(*item, pieces, item == comma->items.back() ? context : Context::List);
    }
    return;
  }
  Pieces added;
  Block effects = builder_.capture([&] { added = pieces_of(expr, context); });
  if (!effects.empty()) settle(pieces);
  builder_.splice(std::move(effects));
  pieces.insert(pieces.end(), added.begin(), added.end());
}

void Lowerer::settle(Pieces& pieces) {
  for (Piece& piece : pieces) {
    for (ExprPtr& part : piece.parts) {
      switch (piece.kind) {
        case Piece::Kind::Value: part = part->as<NewArray>() ? freeze(part) : builder_.settle(part); break;
        case Piece::Kind::Range: part = builder_.copy(part); break;
        case Piece::Kind::Array: part = builder_.hold_array(part); break;
      }
    }
  }
}

Lowerer::Pieces Lowerer::pieces_of(const ast::Expr& expr, Context context) {
  const Span span = at(expr.span);
  const auto* range = expr.as<ast::Binary>();
  const auto* called = expr.as<ast::Call>();
  Pieces pieces;
  if (is_array(expr) && !is_argument_array(expr)) {
    pieces.push_back({Piece::Kind::Array, {array(expr)}});
  } else if (range && range->op == ast::BinaryOp::Range) {
    pieces.push_back({Piece::Kind::Range, scalars(std::array{range->left, range->right})});
    for (ExprPtr& end : pieces[0].parts) end = make(end->span, Apply{Operator::ToInteger}, {end});
  } else if (called && called->name == "keys" && called->arguments.size() == 1 &&
             is_array(*called->arguments[0])) {
    pieces.push_back({Piece::Kind::Range, {make_integer(span, 0), last_index(array(*called->arguments[0]))}});
  } else if (called && called->name == "reverse") {
    add_pieces(called->arguments, pieces);
    std::reverse(pieces.begin(), pieces.end());
    for (Piece& piece : pieces) piece.reversed = !piece.reversed;
  } else {
    for (const ExprPtr& value : counted_values(expr, context)) {
      pieces.push_back({Piece::Kind::Value, {value}});
    }
  }
  return pieces;
}

// The values of anything in list context but an array or a range.
Values Lowerer::counted_values(const ast::Expr& expr, Context context) {
  const Span span = at(expr.span);
  if (is_argument_array(expr)) return {frame().arguments.begin(), frame().arguments.end()};
  if (const auto* sliced = expr.as<ast::Slice>()) return slice(*sliced, span);
  if (const auto* called = expr.as<ast::Call>()) return call(*called, span, context);
  if (const auto* nested = expr.as<ast::Do>()) return block_values(nested->block, context);
  if (const auto* declared = expr.as<ast::Declaration>()) return declaration(*declared, span, {});
  if (const auto* choice = expr.as<ast::Ternary>(); choice && may_be_list(expr)) {
    const ExprPtr condition = scalar(*choice->condition);
    Result result{context};
    Block body = builder_.capture([&] {
      Block then = in_branch([&] { deliver(*choice->if_true, &result); });
      builder_.branch(condition, std::move(then), in_branch([&] { deliver(*choice->if_false, &result); }));
    });
    return collect(result, std::move(body), span);
  }
  if (const ast::Binary* repeated = as_list_repeat(expr)) {
    const auto [pattern, times] = repeat(*repeated, span);
    Values copies;
    for (std::int64_t copy = 0; copy < times; ++copy) {
      copies.insert(copies.end(), pattern.begin(), pattern.end());
    }
    return copies;
  }
  if (const auto* guard = expr.as<ast::Binary>();
      guard && short_circuit_form(guard->op) && may_be_list(expr)) {
    return {logical(guard->op, span, scalar(*guard->left), [&] {
      const Values right = values(*guard->right, Context::List);
      if (right.size() != 1) not_supported(span, "a list whose length depends on the path taken", "use `if`");
      return right[0];
    })};
  }
  if (const auto* assigned = expr.as<ast::Assignment>(); assigned && takes_list(*assigned->target)) {
    not_supported(span, "a list assignment inside a list", "make it a statement of its own");
  }
  return {scalar(expr)};
}

// With `wanted`, a last array gives that many values in all, whatever its length.
Values Lowerer::expand(const Pieces& pieces, std::optional<std::size_t> wanted) {
  Values expanded;
  for (const Piece& piece : pieces) {
    const ExprPtr& head = piece.parts[0];
    if (piece.kind == Piece::Kind::Value) {
      expanded.push_back(head);
    } else if (piece.kind == Piece::Kind::Range) {
      expand_range(piece, expanded);
    } else if (wanted && &piece == &pieces.back()) {
      expand_array(piece, static_cast<std::int64_t>(*wanted) - std::ssize(expanded), expanded);
    } else {
      expand_array(piece, known_count(make(head->span, Form::Length, {head})), expanded);
    }
    check_length(expanded.size(), head->span);
  }
  return expanded;
}

void Lowerer::expand_range(const Piece& range, Values& expanded) {
  const std::int64_t count = known_count(plus(minus(range.parts[1], range.parts[0]), 1));
  const ExprPtr& start = range.parts[range.reversed ? 1 : 0];
  const ExprPtr base = make(range.parts[0]->span, Constant{builder_.known_number(start)});
  for (std::int64_t step = 0; step < count; ++step) {
    expanded.push_back(plus(base, range.reversed ? -step : step));
  }
}

void Lowerer::expand_array(const Piece& array, std::int64_t count, Values& expanded) {
  const Span span = array.parts[0]->span;
  const ExprPtr held = builder_.hold_array(array.parts[0]);
  for (std::int64_t step = 0; step < count; ++step) {
    expanded.push_back(
        make(span, Form::Element, {held, make_integer(span, array.reversed ? -1 - step : step)}));
  }
}

std::int64_t Lowerer::known_count(const ExprPtr& count) {
  const std::optional<Number> known =
      builder_.known_number(make(count->span, Apply{Operator::ToInteger}, {count}));
  if (!known) {
    not_supported(count->span, "a list whose length is known only at run time",
                  "take its length from a `use constant`, loop over it, or pass a reference to it");
  }
  check_length(known->as_integer(), count->span);
  return std::max<std::int64_t>(0, static_cast<std::int64_t>(known->as_integer()));
}

Lowerer::Repetition Lowerer::repeat(const ast::Binary& binary, Span span) {
  Values pattern = values(*binary.left, Context::List);
  for (ExprPtr& value : pattern) {
    if (value->as<NewArray>()) {
      fail(Code::Alias, span, "alias: `x` repeats the reference, so every row would be the same array",
           "make new rows with `map { [...] } 1 .. N`");
    }
    value = builder_.copy(value);
  }
  const std::int64_t times = known_count(scalar(*binary.right));
  check_length(times * std::ssize(pattern), span);
  return {pattern, times};
}

Values Lowerer::slice(const ast::Slice& slice, Span span) {
  const bool is_of_list = !is_array(*slice.array) || is_argument_array(*slice.array);
  Values source =
      is_of_list ? values(*slice.array, Context::List) : Values{builder_.hold_array(array(*slice.array))};
  Values picked;
  builder_.after(source, [&] { picked = values(*slice.indices, Context::List); });
  const ExprPtr from = is_of_list ? builder_.copy(make(span, NewArray{}, source)) : source[0];
  for (ExprPtr& index : picked) index = make(span, Form::Element, {from, index});
  return picked;
}

ExprPtr Lowerer::new_array(Expressions items, Span span) {
  if (const auto* comma = items.size() == 1 ? items[0]->as<ast::List>() : nullptr) {
    return new_array(comma->items, span);
  }
  if (const ast::Binary* repeated = items.size() == 1 ? as_list_repeat(*items[0]) : nullptr) {
    auto [pattern, times] = repeat(*repeated, span);
    return make(span, NewArray{times}, std::move(pattern));
  }
  return make(span, NewArray{}, list(items));
}

// A copy that leaves a new array unmade, so that it can still become a row of another.
ExprPtr Lowerer::freeze(const ExprPtr& value) {
  if (!value->as<NewArray>()) return builder_.copy(value);
  Values items;
  for (const ExprPtr& item : value->operands) items.push_back(freeze(item));
  return make(value->span, value->node, std::move(items));
}

// Runs `body`, in a scope of its own, on an alias of each item. Items that are not variables or elements
// are put in variables called `name`.
void Lowerer::for_each(Pieces pieces, const std::string& name, const EachItem& body) {
  const bool are_constants = std::all_of(pieces.begin(), pieces.end(), [](const Piece& piece) {
    return piece.kind == Piece::Kind::Value && constant_number(*piece.parts[0]);
  });
  if (are_constants && pieces.size() > most_unrolled_constants) {
    pieces = {{Piece::Kind::Array, {make(pieces[0].parts[0]->span, NewArray{}, expand(pieces))}}};
  }
  settle(pieces);
  for (const Piece& piece : pieces) {
    in_scope([&] {
      if (piece.kind != Piece::Kind::Value) return count_through(piece, name, body);
      const ExprPtr& item = piece.parts[0];
      const auto* read = item->as<Read>();
      if (!item->as<NewArray>() && !(read && kernel_[read->variable].name.empty())) return body(item);
      declare(name, item, item->span);
      body(variable(name, item->span));
    });
  }
}

void Lowerer::count_through(const Piece& piece, const std::string& name, const EachItem& body) {
  const Span span = piece.parts[0]->span;
  const bool is_range = piece.kind == Piece::Kind::Range;
  const ExprPtr first = is_range ? piece.parts[0] : make_integer(span, 0);
  const ExprPtr last = is_range ? piece.parts[1] : builder_.copy(last_index(piece.parts[0]));
  const VariableId counter = builder_.declare(is_range ? name : "", Builder::Mutability::ReadOnly);
  Block trip = in_branch([&] {
    ExprPtr position = make(span, Read{counter});
    if (piece.reversed) position = minus(last, minus(position, first));
    if (!is_range) return body(make(span, Form::Element, {piece.parts[0], builder_.copy(position)}));
    // The body may change its variable without steering the loop.
    declare(name, position, span);
    body(variable(name, span));
  });
  builder_.emit(span, Count{counter, first, last, std::move(trip)});
}

}  // namespace percuda::core
