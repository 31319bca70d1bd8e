#include "src/lower/containers.hpp"

#include <algorithm>

#include "src/core/alias_guards.hpp"
#include "src/lower/lowering.hpp"

namespace percuda::core {
namespace {

bool changes_length(Edit::How how) {
  using enum Edit::How;
  return how == Push || how == Pop || how == Shift || how == Resize || how == Reserve || how == Append ||
         how == Splice || how == Refill || how == Repeat;
}

bool is_value(const Piece& piece) { return piece.kind == Piece::Kind::Value; }

// Of a grid kernel's array, whose rows are all alike.
Int128 elements_in(const Expr& value) {
  const auto* array = value.as<NewArray>();
  if (!array) return 1;
  return value.operands.empty()
             ? 0
             : Int128{array->repeat} * std::ssize(value.operands) * elements_in(*value.operands[0]);
}

// What stands in a grid kernel's table for a key that is missing: undef, in the shape of `sample`.
ExprPtr nothing_like(const ExprPtr& sample) {
  Values items;
  for (const ExprPtr& item : sample->operands) items.push_back(nothing_like(item));
  return sample->as<NewArray>() ? make(sample->span, sample->node, std::move(items))
                                : make_undef(sample->span);
}

// Gives every hash in a grid kernel's table a place for each of that many keys.
ExprPtr with_all_keys(const ExprPtr& value, std::size_t keys) {
  const auto* array = value->as<NewArray>();
  if (!array) return value;
  Values items;
  for (const ExprPtr& item : value->operands) items.push_back(with_all_keys(item, keys));
  if (array->is_hash)
    items.resize(keys, items.empty() ? make_undef(value->span) : nothing_like(items.back()));
  return make(value->span, value->node, std::move(items));
}

}  // namespace

Containers::Containers(Lowering& all)
    : kernel_(all.kernel),
      builder_(all.builder),
      frames_(all.frames),
      variables_(all.variables),
      expressions_(all.expressions),
      assignments_(all.assignments),
      lists_(all.lists),
      piece_lists_(all.piece_lists),
      iteration_(all.iteration),
      arguments_(all.arguments) {}

// A reference to what `@v`, `@$r`, `%h` or `%$r` names.
ExprPtr Containers::container(const ast::Expr& expr, IfUndef if_undef) {
  if (is_argument_array(expr)) return arguments_.argument_array(frames_.shown(expr.span));
  if (const auto* named = expr.as<ast::Variable>())
    return variables_.variable(named->name, frames_.shown(expr.span));
  const auto* array = expr.as<ast::ArrayDeref>();
  const auto* hash = expr.as<ast::HashDeref>();
  const ExprPtr reference = expressions_.scalar(array ? *array->reference : hash ? *hash->reference : expr);
  return if_undef == IfUndef::Make ? made_if_undef(reference, hash != nullptr) : reference;
}

// A variable is tested only if it was seen to get undef. Any other that is undef is an error when it is used.
ExprPtr Containers::made_if_undef(const ExprPtr& reference, bool is_hash) {
  const Span span = reference->span;
  if (!kernel_.is_plain()) return reference;
  if (reference->is_part() && !kernel_.has_aliases && !builder_.originals_of(reference).empty()) {
    ExprPtr row = builder_.settle(reference);
    builder_.branch(make(span, Apply{Operator::Defined}, {row}), {},
                    {{span, alias_guard("using a copy of undef as a row", "fill the row in first")}});
    return row;
  }
  if (reference->is_part()) return make(span, is_hash ? Form::HashIn : Form::ArrayIn, {reference});
  const auto* read = reference->as<Read>();
  if (read && builder_.is_writable(read->variable) && builder_.was_given_undef(read->variable)) {
    builder_.branch(make(span, Apply{Operator::Defined}, {reference}), {}, builder_.capture([&] {
      builder_.emit(span, Assign{read->variable, make(span, NewArray{.is_hash = is_hash})});
    }));
  }
  return reference;
}

ExprPtr Containers::length(const ast::Expr& expr, IfUndef if_undef) {
  const Span span = frames_.shown(expr.span);
  if (is_argument_array(expr) && if_undef == IfUndef::Fail) return arguments_.argument_count(span);
  if (is_argument_array(expr) && !kernel_.is_plain()) return arguments_.argument_count(span);
  if (!is_hash(expr)) return make(span, Form::Length, {container(expr, if_undef)});
  return key_count(container(expr, if_undef), false, span);
}

ExprPtr Containers::key_count(const ExprPtr& hash, bool rewinds, Span span) {
  if (!kernel_.is_plain()) edit(Edit::How::Keys, {}, span);
  ExprPtr count = make(span, Form::KeyCount, {hash, make_integer(span, rewinds ? 1 : 0)});
  return rewinds ? builder_.copy(count) : count;
}

Pieces Containers::keys_of(const ExprPtr& hash) {
  const ExprPtr keys = new_array(Pieces{}, hash->span);
  edit(Edit::How::Keys, {keys, hash}, hash->span);
  return fresh(keys);
}

ExprPtr Containers::take_entry(const ExprPtr& hash, const ExprPtr& key, Span span) {
  const ExprPtr held = key->as<Literal>() ? key : builder_.copy(key);
  ExprPtr removed = builder_.copy(make(span, Form::Entry, {hash, held}));
  edit(Edit::How::Delete, {hash, held}, span);
  return removed;
}

ExprPtr Containers::part(const ast::Expr& whole, const ast::Expr& subscript, Form form, Span span) {
  if (is_argument_array(whole)) return arguments_.argument(expressions_.scalar(subscript), span);
  Values operands{container(whole, IfUndef::Make)};
  ExprPtr index;
  builder_.after(operands, [&] { index = expressions_.scalar(subscript); });
  return make(span, form, {operands[0], form == Form::Element ? index : builder_.key(index)});
}

ExprPtr Containers::new_array(Pieces pieces, Span span) {
  if (!kernel_.is_plain()) {
    ExprPtr array = make(span, NewArray{}, piece_lists_.expand(pieces));
    if (frames_.top().callee) check_length(elements_in(*array), span);
    return array;
  }
  if (pieces.size() == 1 && is_spare(pieces[0]) && !pieces[0].reversed) return pieces[0].parts[0];
  const auto rest = std::ranges::find_if_not(pieces, is_value);
  ExprPtr array = builder_.copy(make(span, NewArray{}, piece_lists_.expand({pieces.begin(), rest})));
  for (auto piece = rest; piece != pieces.end(); ++piece) append(array, {*piece}, span);
  return array;
}

ExprPtr Containers::new_array(Expressions items, Span span) {
  Pieces pieces = lists_.pieces_of(items);
  // A grid kernel's repetition stays one.
  if (!kernel_.is_plain() && pieces.size() == 1 && pieces[0].is_fresh && !pieces[0].reversed)
    return pieces[0].parts[0];
  ExprPtr array = new_array(std::move(pieces), span);
  if (const auto* read = array->as<Read>()) {
    alias_copies_.erase(read->variable);
    builder_.forget_originals(read->variable);
  }
  return array;
}

ExprPtr Containers::new_hash(const Pieces& pieces, Span span) {
  if (!kernel_.is_plain()) return hash_table(piece_lists_.expand(pieces), span);
  const auto* whole = pieces.size() == 1 && pieces[0].kind == Piece::Kind::Array && !pieces[0].reversed
                          ? pieces[0].parts[0]->as<Read>()
                          : nullptr;
  if (whole && !kernel_.tables.empty() && kernel_.tables.back().first == whole->variable &&
      kernel_.tables.back().second.become_hash())
    return new_hash({{Piece::Kind::Hash, pieces[0].parts}}, span);

  const auto has_constant_key = [&](Pieces::const_iterator key) {
    return is_value(*key) && key + 1 != pieces.end() && is_value(key[1]) &&
           builder_.key(key->parts[0])->as<Literal>();
  };
  auto next = pieces.begin();
  Values pairs;
  for (; next != pieces.end() && has_constant_key(next); next += 2) {
    pairs.insert(pairs.end(), {builder_.key(next->parts[0]), next[1].parts[0]});
  }
  ExprPtr hash = builder_.copy(make(span, NewArray{.is_hash = true}, std::move(pairs)));
  while (next != pieces.end()) {
    if (has_constant_key(next)) {
      assignments_.assign(make(next->parts[0]->span, Form::Entry, {hash, builder_.key(next->parts[0])}),
                          next[1].parts[0], span);
      next += 2;
    } else if (next->kind == Piece::Kind::Hash && !next->reversed) {
      edit(Edit::How::Merge, {hash, next++->parts[0]}, span);
    } else {
      edit(Edit::How::AddPairs,
           {hash, new_array(Pieces(std::exchange(next, pieces.end()), pieces.end()), span)}, span);
    }
  }
  return hash;
}

ExprPtr Containers::hash_table(const Values& pairs, Span span) {
  if (pairs.size() % 2 != 0) fail(Code::Argument, span, "Odd number of elements in hash assignment");
  Values items;
  for (std::size_t at = 0; at < pairs.size(); at += 2) {
    const ExprPtr key = builder_.key(pairs[at]);
    const ExprPtr& value = pairs[at + 1];
    if (!key->as<Literal>()) not_supported(key->span, "a hash whose keys are computed", "write each key");
    if (is_undef(*value)) {
      not_supported(value->span, "undef as a hash's value, in a grid kernel", "leave the key out");
    }
    const std::size_t place =
        std::ranges::find(kernel_.keys, key->as<Literal>()->bytes) - kernel_.keys.begin();
    items.resize(std::max(items.size(), place + 1), nothing_like(value));
    items[place] = value;
  }
  return with_all_keys(make(span, NewArray{.is_hash = true}, std::move(items)), kernel_.keys.size());
}

// Whether its array may become one of the program's own.
bool Containers::is_spare(const Piece& piece) const {
  const auto* read = piece.parts[0]->as<Read>();
  return piece.is_fresh && !(kernel_.has_aliases && read && alias_copies_.contains(read->variable));
}

// Adds the very scalars, or else copies that are noted as such.
void Containers::append_aliases(const ExprPtr& array, Pieces aliases, Span span) {
  piece_lists_.settle(aliases);
  if (!kernel_.has_aliases) {
    note_stand_ins(*array, aliases);
    return append(array, std::move(aliases), span);
  }
  const Restore listing = iteration_.listing_aliases();
  for (const Piece& piece : aliases) {
    const EachItem add = [&](const ExprPtr& item) {
      edit(Edit::How::PushAlias, {array, builder_.cell_for(item)}, span);
    };
    if (is_value(piece)) {
      add(piece.parts[0]);
    } else {
      iteration_.for_each({piece}, "", add);
    }
  }
}

// A new array where perl has a list of the very variables and elements. Without aliases, none may be changed.
ExprPtr Containers::copies_of(Pieces aliases, Span span) {
  if (kernel_.has_aliases) {
    ExprPtr array = standing_for_aliases(new_array(Pieces{}, span));
    append_aliases(array, std::move(aliases), span);
    return array;
  }
  piece_lists_.settle(aliases);
  const ExprPtr array = new_array(aliases, span);
  note_stand_ins(*array, aliases);
  return standing_for_aliases(array);
}

// The aliases are settled.
void Containers::note_stand_ins(const Expr& array, const Pieces& aliases) {
  for (const Piece& piece : aliases) {
    if (is_value(piece) || piece.is_fresh) {
      builder_.note_stand_in(array, piece.parts[0]);
    } else if (piece.kind == Piece::Kind::Array || piece.kind == Piece::Kind::Slice) {
      builder_.note_stand_ins(array, piece.parts[0], Form::Element);
    } else if (piece.kind == Piece::Kind::Hash) {
      builder_.note_stand_ins(array, piece.parts[0], Form::Entry);
    }
  }
}

ExprPtr Containers::standing_for_aliases(const ExprPtr& array) {
  if (const auto* read = array->as<Read>()) alias_copies_.insert(read->variable);
  return array;
}

// The pieces may be of the array itself.
void Containers::append(const ExprPtr& array, Pieces pieces, Span span) {
  const bool is_private = array->as<Read>() && kernel_.returned == array->as<Read>()->variable;
  if (pieces.size() > 1 && !is_private) piece_lists_.keep_values(pieces);
  for (const Piece& piece : pieces) {
    if (is_value(piece)) {
      edit(Edit::How::Push, {array, piece.parts[0]}, span);
    } else if (!piece.reversed && (piece.kind == Piece::Kind::Array || piece.kind == Piece::Kind::Hash)) {
      edit(piece.kind == Piece::Kind::Hash ? Edit::How::Pairs : Edit::How::Append, {array, piece.parts[0]},
           span);
    } else {
      Pieces items{piece};
      piece_lists_.settle(items);
      edit(Edit::How::Reserve, {array, piece_lists_.count_of(items, span)}, span);
      iteration_.for_each(std::move(items), "", [&](const ExprPtr& item) {
        edit(Edit::How::Push, {array, item}, span);
      });
    }
  }
}

void Containers::edit(Edit::How how, Values operands, Span span) {
  if (!kernel_.is_plain()) {
    not_supported(span,
                  changes_length(how) ? "changing an array's length, in a grid kernel"
                                      : "making a list of any length, in a grid kernel",
                  "give it its full size at first, or leave out `size` for a plain kernel");
  }
  builder_.emit(span, Edit{how, std::move(operands)});
}

}  // namespace percuda::core
