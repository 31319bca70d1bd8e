#include "src/lower/lists.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <ranges>

#include "src/core/alias_guards.hpp"
#include "src/lower/lowering.hpp"
#include "src/lower/tables.hpp"
#include "src/support/restore.hpp"

namespace percuda::core {
namespace {

// A repetition of no more values than this is written out, so that scalars can take them.
constexpr std::int64_t most_repeated_values = 8;

bool may_be_empty(const ast::Expr& list) {
  const auto* comma = list.as<ast::List>();
  return comma
             ? std::ranges::all_of(comma->items, [](const ast::ExprPtr& item) { return may_be_empty(*item); })
             : may_be_list(list);
}

// The next string, as `++` gives it for letters and digits.
std::string incremented(std::string text) {
  for (char& place : text | std::views::reverse) {
    if (place != '9' && place != 'z' && place != 'Z') {
      ++place;
      return text;
    }
    place = place == '9' ? '0' : static_cast<char>(place - ('z' - 'a'));
  }
  return (text.front() == '0' ? '1' : text.front()) + text;
}

// The items of a range such as `'a' .. 'f'` or `'01' .. '12'`. Nothing for any other range.
std::optional<std::vector<std::string>> range_of_strings(const Expr& first, const Expr& last) {
  if (!first.as<Literal>() || !last.as<Literal>()) return std::nullopt;
  std::string text = first.as<Literal>()->bytes;
  const std::string& end = last.as<Literal>()->bytes;
  const auto digits =
      std::ranges::find_if_not(text, [](unsigned char byte) { return std::isalpha(byte) != 0; });
  const bool counts =
      std::all_of(digits, text.end(), [](unsigned char byte) { return std::isdigit(byte) != 0; });
  const bool is_padded = text.size() > 1 && text.front() == '0';
  if (!counts || text.empty() || (!is_padded && parse_number(text) && parse_number(end))) return std::nullopt;

  std::vector<std::string> items;
  for (; text.size() <= end.size() && (items.empty() || items.back() != end); text = incremented(text)) {
    items.push_back(text);
    check_length(items.size(), first.span);
  }
  return items;
}

}  // namespace

ListLowering::ListLowering(Lowering& all)
    : kernel_(all.kernel),
      builder_(all.builder),
      frames_(all.frames),
      refusals_(all.refusals),
      results_(all.results),
      expressions_(all.expressions),
      containers_(all.containers),
      list_assignments_(all.list_assignments),
      missing_(all.missing),
      moves_(all.moves),
      piece_lists_(all.piece_lists),
      iteration_(all.iteration),
      calls_(all.calls),
      subs_(all.subs),
      exceptions_(all.exceptions),
      arguments_(all.arguments) {}

// Code that runs more than once must make new rows each time, so it has only flat tables.
std::optional<Pieces> ListLowering::as_table(Expressions items) {
  const auto is_straight = [](const Frame& caller) { return caller.branch_depth == 0; };
  const Frame& frame = frames_.top();
  const bool runs_once =
      frame.state_depth == frame.branch_depth ||
      (!builder_.owner && (!frame.callee || std::ranges::all_of(frames_.all(), is_straight)));
  const LowerItem lower = [&](const ast::Expr& item) -> ExprPtr {
    Pieces pieces;
    const Block code = builder_.capture([&] { pieces = own_pieces(item, Context::List); });
    return code.empty() && pieces.size() == 1 && pieces[0].kind == Piece::Kind::Value ? pieces[0].parts[0]
                                                                                      : nullptr;
  };
  std::optional<Table> table = kernel_.is_plain() ? as_large_table(items, runs_once, lower) : std::nullopt;
  if (!table) return std::nullopt;
  const Restore owner(builder_.owner, std::nullopt);
  kernel_.tables.emplace_back(builder_.declare_outer({}, Builder::Mutability::ReadOnly), std::move(*table));
  return elements_of(make(frames_.shown(items.front()->span), Read{kernel_.tables.back().first}));
}

Pieces ListLowering::pieces_of(Expressions items) {
  if (std::optional<Pieces> table = as_table(items)) return *table;
  Pieces pieces;
  for (const ast::ExprPtr& item : items) add_pieces(*item, pieces);
  return pieces;
}

void ListLowering::add_pieces(const ast::Expr& expr, Pieces& pieces, Context context) {
  const Restore level = refusals_.one_level_deeper(expr.span);
  const Restore sites = iteration_.standing_for({});
  if (const auto* comma = expr.as<ast::List>()) {
    if (const std::optional<Pieces> table = as_table(comma->items)) return extend(pieces, *table);
    for (const ast::ExprPtr& item : comma->items) {
      add_pieces(*item, pieces, item == comma->items.back() ? context : Context::List);
    }
    return;
  }
  const VariableId first_own = builder_.next_variable();
  Pieces added;
  Block effects = builder_.capture([&] { added = own_pieces(expr, context); });
  after(pieces, std::move(effects), first_own, frames_.shown(expr.span));
  extend(pieces, added);
}

// Emits effects that come after the pieces were evaluated, and before they are used.
void ListLowering::after(Pieces& pieces, Block effects, VariableId first_own, Span span) {
  if (effects.empty()) return;
  piece_lists_.settle(pieces);
  const bool moves_elements = builder_.edits_what_precedes(effects, first_own) ||
                              (kernel_.has_aliases && moves_.may_move(effects, first_own));
  for (Piece& piece : pieces) {
    // An element that moves stays itself in perl's list; here it is known only by its index.
    if (moves_elements && piece.kind == Piece::Kind::Value && !piece.parts[0]->as<Read>()) {
      piece.parts[0] = builder_.stand_in(piece.parts[0]);
    } else if (moves_elements && (piece.kind == Piece::Kind::Array || piece.kind == Piece::Kind::Slice)) {
      piece = fresh(containers_.copies_of({piece}, span)).front();
    }
    builder_.refuse_changing_originals(piece.parts[0], effects);
    if (piece.kind == Piece::Kind::Value) builder_.refuse_stale_operand(piece.parts[0], effects);
  }
  moves_.refuse_growing(MoveGuards::held_by_index(pieces), effects);
  builder_.splice(std::move(effects));
}

Pieces ListLowering::own_pieces(const ast::Expr& expr, Context context) {
  const Span span = frames_.shown(expr.span);
  if (is_argument_array(expr))
    return arguments_.may_lack_arguments() ? elements_of(arguments_.argument_array(span))
                                           : arguments_.argument_pieces();
  if (is_array(expr))
    return elements_of(containers_.container(expr, missing_.is_marked(expr) ? IfUndef::Make : IfUndef::Fail));
  if (is_hash(expr)) return {{Piece::Kind::Hash, {containers_.container(expr)}}};
  if (const auto* sliced = expr.as<ast::Slice>())
    return missing_.created_if_marked(expr, slice(*sliced, span, context));
  if (expr.as<ast::HashSlice>()) return hash_slice(expr, span);
  if (const auto* called = expr.as<ast::Call>()) return calls_.call(*called, span, context);
  if (const auto* called = expr.as<ast::CodeCall>()) return subs_.code_call(*called, span, context);
  if (const auto* nested = expr.as<ast::Do>()) return results_.do_block(nested->block, context);
  if (const auto* tried = expr.as<ast::Eval>()) return exceptions_.eval_block(tried->block, context, span);
  if (const auto* declared = expr.as<ast::Declaration>())
    return list_assignments_.declaration(*declared, span, {});
  if (!may_be_list(expr)) return as_pieces({expressions_.scalar(expr)});

  if (const auto* assigned = expr.as<ast::Assignment>())
    return list_assignments_.list_assignment(*assigned, span, Context::List);
  if (const auto* choice = expr.as<ast::Ternary>()) {
    return results_.chosen_list(
        expressions_.scalar(*choice->condition),
        [&](bool truth, Result& result) {
          results_.deliver(truth ? *choice->if_true : *choice->if_false, &result);
        },
        expr.span, context);
  }
  const auto& binary = std::get<ast::Binary>(expr.node);
  if (binary.op == ast::BinaryOp::Range) return range(binary);
  if (binary.op != ast::BinaryOp::Repeat) return guarded_list(binary, expr.span, context);
  return binary.left->as<ast::List>() ? repeat(binary, span) : as_pieces({expressions_.scalar(expr)});
}

Pieces ListLowering::range(const ast::Binary& ends) {
  Values parts = expressions_.scalars(std::array{ends.left, ends.right});
  if (const auto strings = range_of_strings(*parts[0], *parts[1])) {
    Values items;
    for (const std::string& bytes : *strings) items.push_back(builder_.literal(parts[0]->span, bytes));
    return as_pieces(items);
  }
  const bool counts_text = kernel_.is_plain() && std::ranges::all_of(parts, may_be_string);
  const Values written = parts;
  for (ExprPtr& end : parts) {
    const Apply as_end{.op = Operator::ToInteger,
                       .works_on_text = true,
                       .counts_text = counts_text,
                       .is_last = &end == &parts.back()};
    end = make(end->span, as_end, counts_text ? Values{end, written[0], written[1]} : Values{end});
  }
  if (counts_text) parts.push_back(make(written[0]->span, Form::TextRange, written));
  return {{Piece::Kind::Range, std::move(parts)}};
}

Pieces ListLowering::repeat(const ast::Binary& binary, Span span) {
  Pieces pattern = expressions_.evaluate(*binary.left, Context::List);
  const VariableId first_own = builder_.next_variable();
  ExprPtr count;
  after(pattern, builder_.capture([&] { count = expressions_.scalar(*binary.right); }), first_own, span);
  std::optional<Values> values = piece_lists_.counted(pattern);
  for (std::size_t at = 0; values && at < values->size(); ++at) {
    if ((*values)[at]->as<NewArray>()) {
      fail(Code::Alias, span, "alias: `x` repeats the reference, so every row would be the same array",
           "make new rows with `map { [...] } 1 .. N`");
    }
    (*values)[at] = builder_.stand_in((*values)[at]);
  }
  pattern = values ? as_pieces(*values) : fresh(containers_.copies_of(pattern, span));
  const ExprPtr times = make(count->span, Apply{Operator::ToInteger}, {count});
  const bool has_aliases =
      kernel_.has_aliases && values &&
      std::ranges::any_of(*values, [](const ExprPtr& one) { return may_be_alias(*one); });
  if (!values || has_aliases || (kernel_.is_plain() && !constant_number(*times))) {
    const ExprPtr array = has_aliases || (kernel_.has_aliases && !values)
                              ? containers_.copies_of(pattern, span)
                              : containers_.new_array(pattern, span);
    containers_.edit(Edit::How::Repeat, {array, times}, span);
    containers_.note_stand_ins(*array, pattern);
    return fresh(array);
  }

  const std::int64_t copies =
      kernel_.is_plain()
          ? std::max<std::int64_t>(0, static_cast<std::int64_t>(constant_number(*times)->as_integer()))
          : piece_lists_.known_count(count);
  const Int128 length = Int128{copies} * std::ssize(*values);
  if (!kernel_.is_plain()) check_length(length, span);
  if (length > most_repeated_values) {
    const ExprPtr array = make(span, NewArray{copies}, *values);
    return fresh(kernel_.is_plain() ? builder_.copy(array) : array);
  }
  Pieces written_out;
  while (std::ssize(written_out) < length) extend(written_out, as_pieces(*values));
  return written_out;
}

// `&&`, `||` or `//` whose right side is a list.
Pieces ListLowering::guarded_list(const ast::Binary& guard, Span site, Context context) {
  const ExprPtr left = builder_.stand_in(expressions_.scalar(*guard.left));
  const ExprPtr test =
      guard.op == ast::BinaryOp::DefinedOr ? make(left->span, Apply{Operator::Defined}, {left}) : left;
  const auto arm = [&](bool truth, Result& result) {
    if (truth == (guard.op == ast::BinaryOp::And)) return results_.deliver(*guard.right, &result);
    // The test shows it to be defined, which typing does not know.
    results_.deliver(
        as_pieces({truth ? make(left->span, Form::DefinedOr, {left, make_integer(left->span, 0)}) : left}),
        left->span, result);
  };
  return results_.chosen_list(test, arm, site, context);
}

ExprPtr ListLowering::list_to_slice(const ast::ExprPtr& list, Span span) {
  Pieces items = pieces_of({&list, 1});
  if (kernel_.is_plain()) return containers_.copies_of(items, span);
  const bool is_made = items.size() == 1 && items[0].is_fresh && !items[0].reversed;
  if (!is_made) piece_lists_.settle(items);
  const ExprPtr array = builder_.copy(is_made ? items[0].parts[0] : containers_.new_array(items, span));
  containers_.note_stand_ins(*array, items);
  return containers_.standing_for_aliases(array);
}

Pieces ListLowering::slice(const ast::Slice& slice, Span span, Context context) {
  // These stay the caller's own variables, as `@_[0, 1] = @_[1, 0]` needs.
  const std::vector<ast::ExprPtr> places = flatten(slice.indices);
  const auto is_number = [](const ast::ExprPtr& place) { return place->as<ast::NumberLiteral>() != nullptr; };
  if (is_argument_array(*slice.array) && std::ranges::all_of(places, is_number) &&
      !missing_.lengthens_arguments(*slice.indices)) {
    Values picked;
    for (const ast::ExprPtr& place : places)
      picked.push_back(arguments_.argument(expressions_.scalar(*place), span));
    return as_pieces(picked);
  }

  const bool is_of_list = !is_array(*slice.array) || (is_argument_array(*slice.array) && !kernel_.is_plain());
  Values from;
  Pieces indices;
  if (is_of_list) {
    // Perl evaluates the subscripts of a list before the list, but those of an array after it.
    indices = expressions_.evaluate(*slice.indices, Context::List);
    const VariableId first_own = builder_.next_variable();
    after(indices, builder_.capture([&] { from = {list_to_slice(slice.array, span)}; }), first_own, span);
  } else {
    from = {builder_.hold_array(containers_.container(*slice.array, IfUndef::Make))};
    builder_.after(from, [&] { indices = expressions_.evaluate(*slice.indices, Context::List); });
  }
  Pieces picked;
  if (std::optional<Values> values = piece_lists_.counted(indices)) {
    for (ExprPtr& index : *values) index = make(span, Form::Element, {from[0], index});
    picked = as_pieces(*values);
  } else {
    picked = {{Piece::Kind::Slice, from, std::move(indices)}};
  }
  if (!is_of_list || !kernel_.is_plain()) return picked;

  // A slice of an empty list is empty.
  if (picked.size() == 1 && (context != Context::List || !may_be_empty(*slice.array))) return picked;
  if (picked.size() == 1 && !kernel_.has_aliases) {
    builder_.branch(length_of(from[0]), {},
                    {{span, alias_guard("a slice of an empty list", "test the list's length first")}});
    return picked;
  }
  const ExprPtr array = containers_.copies_of({}, span);
  builder_.branch(length_of(from[0]),
                  builder_.capture([&] { containers_.append_aliases(array, std::move(picked), span); }));
  return fresh(array);
}

Pieces ListLowering::hash_slice(const ast::Expr& written, Span span) {
  const ast::HashSlice& slice = *written.as<ast::HashSlice>();
  Values from{builder_.hold_array(containers_.container(*slice.hash, IfUndef::Make))};
  Pieces keys;
  builder_.after(from, [&] { keys = expressions_.evaluate(*slice.keys, Context::List); });
  const auto entry = [&](const ExprPtr& key) {
    return missing_.created_if_marked(written, make(span, Form::Entry, {from[0], builder_.key(key)}));
  };
  if (std::optional<Values> values = piece_lists_.counted(keys)) {
    std::ranges::transform(*values, values->begin(), entry);
    return as_pieces(*values);
  }
  const ExprPtr array = entries_at(from[0], std::move(keys), span, entry).front().parts[0];
  return {{Piece::Kind::Slice,
           {array},
           {{Piece::Kind::Range, {make_integer(span, 0), plus(length_of(array), -1)}}}}};
}

// `entry` gives the entry for a key, if that is more than looking it up.
Pieces ListLowering::entries_at(const ExprPtr& hash, Pieces keys, Span span,
                                const std::function<ExprPtr(const ExprPtr&)>& entry) {
  const ExprPtr array = containers_.copies_of({}, span);
  builder_.note_stand_ins(*array, hash, Form::Entry);
  iteration_.for_each(std::move(keys), "", [&](const ExprPtr& key) {
    const ExprPtr item = entry ? entry(key) : make(span, Form::Entry, {hash, key});
    kernel_.has_aliases ? containers_.append_aliases(array, as_pieces({item}), span)
                        : containers_.edit(Edit::How::Push, {array, item}, span);
  });
  return fresh(array);
}

}  // namespace percuda::core
