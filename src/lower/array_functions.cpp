#include "src/lower/array_functions.hpp"

#include <algorithm>

#include "src/lower/lowering.hpp"
#include "src/syntax/print.hpp"

namespace percuda::core {
namespace {

bool is_variable(const ast::Expr& expr, std::string_view name) {
  return expr.as<ast::Variable>() && expr.as<ast::Variable>()->name == name;
}

// Whether the block is `{ FIRST <=> SECOND }`.
bool compares_plainly(const ast::Block& block, std::string_view first, std::string_view second) {
  const ast::Expr* only = sole_expression(block);
  const auto* test = only ? only->as<ast::Binary>() : nullptr;
  return test && test->op == ast::BinaryOp::Compare && is_variable(*test->left, first) &&
         is_variable(*test->right, second);
}

}  // namespace

ArrayFunctions::ArrayFunctions(Lowering& all)
    : kernel_(all.kernel),
      builder_(all.builder),
      frames_(all.frames),
      expressions_(all.expressions),
      containers_(all.containers),
      list_assignments_(all.list_assignments),
      lists_(all.lists),
      missing_(all.missing),
      piece_lists_(all.piece_lists),
      iteration_(all.iteration),
      strings_(all.strings),
      calls_(all.calls),
      subs_(all.subs),
      arguments_(all.arguments) {}

std::optional<Pieces> ArrayFunctions::array_function(const std::string& name, const ast::Call& call,
                                                     Span span, Context context) {
  if (name == "pop") return as_pieces({take_end(call, span, Edit::How::Pop)});
  if (name == "shift") return as_pieces({take_end(call, span, Edit::How::Shift)});
  if (name == "push" || name == "unshift") {
    const ExprPtr length = add_at_end(call, span);
    return context == Context::Void ? Pieces{} : as_pieces({builder_.copy(length)});
  }
  if (name == "splice") return splice(call, span, context);
  if (name == "keys" || name == "values")
    return keys_or_values(call, span, context, name == "keys" ? Edit::How::Keys : Edit::How::Values);
  if (name == "each") return each(call, span, context);
  if (name == "delete") return delete_slice(call, span);

  if (name != "sort" && name != "reverse") return std::nullopt;

  if (context == Context::Scalar)
    not_supported(span, "`sort` in scalar context", "assign the list to an array");
  if (name == "sort") return sort(call, span);
  Pieces pieces = lists_.pieces_of(call.arguments);
  std::ranges::reverse(pieces);
  for (Piece& piece : pieces) piece.reversed = !piece.reversed;
  return pieces;
}

// The function's first argument, or @_.
ExprPtr ArrayFunctions::edited_array(const ast::Call& call, Span span) {
  if (call.arguments.empty()) return arguments_.argument_array(span);
  const ast::Expr& first = *call.arguments[0];
  if (const auto* declared = first.as<ast::Declaration>())
    return list_assignments_.declaration(*declared, span, {}).front().parts[0];
  if (!is_array(first)) fail(Code::Syntax, span, "Type of arg 1 to " + call.name + " must be array");
  return builder_.hold_array(containers_.container(first, IfUndef::Make));
}

// Whether an element that is taken out of it may live on under another name.
bool ArrayFunctions::may_have_aliases(const Expr& array) const {
  return kernel_.has_aliases ||
         (array.as<Read>() && containers_.stands_for_aliases(array.as<Read>()->variable));
}

ExprPtr ArrayFunctions::take_end(const ast::Call& call, Span span, Edit::How how) {
  if (how == Edit::How::Shift && (call.arguments.empty() || is_argument_array(*call.arguments[0]))) {
    if (ExprPtr known = arguments_.shift_argument(span)) return known;
  }
  const ExprPtr array = edited_array(call, span);
  const ExprPtr end = make(span, Form::Element, {array, make_integer(span, how == Edit::How::Pop ? -1 : 0)});
  ExprPtr taken = may_have_aliases(*array) ? builder_.stand_in(end) : builder_.copy(end);
  containers_.edit(how, {array}, span);
  return taken;
}

// `push` or `unshift`. Gives the new length.
ExprPtr ArrayFunctions::add_at_end(const ast::Call& call, Span span) {
  require_count(call.name, span, call.arguments.size(), 1, SIZE_MAX);
  const ExprPtr array = edited_array(call, span);
  Pieces added = lists_.pieces_of(Expressions(call.arguments).subspan(1));
  if (call.name.ends_with("push")) {
    if (!kernel_.is_plain()) containers_.edit(Edit::How::Push, {array}, span);
    // An index from the end would move on with each item.
    const auto* slice = call.arguments.back()->as<ast::Slice>();
    if (slice && ast::to_string(*slice->array) == ast::to_string(*call.arguments[0]))
      piece_lists_.keep_values(added);
    containers_.append(array, std::move(added), span);
  } else {
    const ExprPtr zero = make_integer(span, 0);
    containers_.edit(Edit::How::Splice, {array, zero, zero, containers_.new_array(std::move(added), span)},
                     span);
  }
  return length_of(array);
}

Pieces ArrayFunctions::splice(const ast::Call& call, Span span, Context context) {
  require_count(call.name, span, call.arguments.size(), 1, SIZE_MAX);
  const Expressions given = call.arguments;
  const std::size_t fixed = std::min<std::size_t>(3, given.size());
  const ExprPtr array = edited_array(call, span);
  if (!kernel_.is_plain()) containers_.edit(Edit::How::Splice, {array}, span);
  Values stretch = expressions_.scalars(given.first(fixed).subspan(1));
  for (ExprPtr& number : stretch) number = builder_.copy(number);
  const ExprPtr inserted = containers_.new_array(given.subspan(fixed), span);

  if (stretch.empty()) stretch.push_back(make_integer(span, 0));
  if (stretch.size() == 1) stretch.push_back(length_of(array));
  stretch.push_back(length_of(array));
  Pieces within = calls_.own_library_function("stretch", stretch, span, Context::List);
  stretch = piece_lists_.take_leading(within, 2, false, span);
  const ExprPtr last = plus(operation(Operator::Add, stretch[0], stretch[1]), -1);
  Pieces removed;
  if (context == Context::Scalar) {
    removed = as_pieces({builder_.copy(
        make(span, Form::Choice, {stretch[1], make(span, Form::Element, {array, last}), make_undef(span)}))});
  } else if (context != Context::Void) {
    const Pieces items{{Piece::Kind::Slice, {array}, {{Piece::Kind::Range, {stretch[0], last}}}}};
    removed = fresh(may_have_aliases(*array) ? containers_.copies_of(items, span)
                                             : containers_.new_array(items, span));
  }
  containers_.edit(Edit::How::Splice, {array, stretch[0], stretch[1], inserted}, span);
  return removed;
}

Pieces ArrayFunctions::sort(const ast::Call& call, Span span) {
  if (!kernel_.is_plain()) containers_.edit(Edit::How::SortUp, {}, span);
  if (!call.block) strings_.refuse_under_locale(span, "ordering strings");
  const bool is_numeric = call.block && !frames_.top().surroundings.use_integer;
  const bool goes_up = is_numeric && compares_plainly(*call.block, "$a", "$b");
  const bool is_by_value = goes_up || (is_numeric && compares_plainly(*call.block, "$b", "$a"));
  if (call.block && !is_by_value) missing_.mark_created(call.arguments, Creates::Elements);
  const ExprPtr items = containers_.copies_of(lists_.pieces_of(call.arguments), span);
  if (is_by_value || !call.block) builder_.note_fetched_originals(*items);
  if (kernel_.has_aliases) {
    const ExprPtr compare = call.block ? subs_.closure_over_here(nullptr, &*call.block, span, true) : nullptr;
    const Pieces order =
        compare ? calls_.own_library_function("order_of", {items, compare}, span, Context::Scalar)
                : calls_.own_library_function("order_of_strings", {items}, span, Context::Scalar);
    return fresh(containers_.copies_of({{Piece::Kind::Slice, {items}, fresh(order.front().parts[0])}}, span));
  }
  if (is_by_value) {
    containers_.edit(goes_up ? Edit::How::SortUp : Edit::How::SortDown, {items}, span);
    return fresh(items);
  }
  Pieces sorted;
  Block sorting = builder_.capture([&] {
    sorted = call.block ? calls_.own_library_function(
                              "sorted", {items, subs_.closure_over_here(nullptr, &*call.block, span, true)},
                              span, Context::Scalar)
                        : calls_.own_library_function("sorted_as_strings", {items}, span, Context::Scalar);
  });
  builder_.refuse_changing_originals(items, sorting);
  builder_.splice(std::move(sorting));
  builder_.note_stand_in(*sorted.front().parts[0], items);
  return fresh(containers_.standing_for_aliases(sorted.front().parts[0]));
}

Pieces ArrayFunctions::keys_or_values(const ast::Call& call, Span span, Context context, Edit::How how) {
  require_count(call.name, span, call.arguments.size(), 1, 1);
  const ast::Expr& whole = *call.arguments[0];
  if (is_array(whole)) {
    if (context == Context::Scalar) return as_pieces({containers_.length(whole, IfUndef::Make)});
    if (how == Edit::How::Values) return expressions_.evaluate(whole, Context::List);
    return {
        {Piece::Kind::Range, {make_integer(span, 0), plus(containers_.length(whole, IfUndef::Make), -1)}}};
  }
  if (!is_hash(whole)) fail(Code::Syntax, span, "Type of arg 1 to " + call.name + " must be hash or array");
  const ExprPtr hash = builder_.hold_array(containers_.container(whole, IfUndef::Make));
  if (context == Context::Scalar || context == Context::Void)
    return as_pieces({containers_.key_count(hash, true, span)});
  if (how == Edit::How::Keys) return containers_.keys_of(hash);
  if (kernel_.has_aliases) return lists_.entries_at(hash, containers_.keys_of(hash), span);
  const ExprPtr array = containers_.new_array(Pieces{}, span);
  containers_.edit(how, {array, hash}, span);
  builder_.note_stand_ins(*containers_.standing_for_aliases(array), hash, Form::Entry);
  return fresh(array);
}

Pieces ArrayFunctions::each(const ast::Call& call, Span span, Context context) {
  require_count(call.name, span, call.arguments.size(), 1, 1);
  if (!is_hash(*call.arguments[0])) not_supported(span, "`each` of an array", "loop over its `keys`");
  kernel_.uses_each = true;
  const ExprPtr hash = builder_.hold_array(containers_.container(*call.arguments[0], IfUndef::Make));
  const ExprPtr pair = containers_.new_array(Pieces{}, span);
  containers_.edit(Edit::How::NextPair, {pair, hash}, span);
  if (context == Context::Scalar) return as_pieces({builder_.copy(element_at(pair, 0))});
  builder_.note_stand_ins(*containers_.standing_for_aliases(pair), hash, Form::Entry);
  return fresh(pair);
}

Pieces ArrayFunctions::delete_slice(const ast::Call& call, Span span) {
  const auto& slice = *call.arguments[0]->as<ast::HashSlice>();
  const ExprPtr hash = builder_.hold_array(containers_.container(*slice.hash, IfUndef::Make));
  const ExprPtr keys = containers_.new_array(lists_.pieces_of({&slice.keys, 1}), span);
  const ExprPtr removed = containers_.new_array(Pieces{}, span);
  iteration_.for_each(fresh(keys), "", [&](const ExprPtr& key) {
    containers_.edit(Edit::How::Push, {removed, containers_.take_entry(hash, key, span)}, span);
  });
  return fresh(removed);
}

}  // namespace percuda::core
