#include "src/lower/iteration.hpp"

#include <algorithm>

#include "src/lower/lowering.hpp"

namespace percuda::core {

Iteration::Iteration(Lowering& all)
    : hindsight_(all.hindsight),
      kernel_(all.kernel),
      builder_(all.builder),
      frames_(all.frames),
      containers_(all.containers),
      moves_(all.moves),
      piece_lists_(all.piece_lists) {}

Piece Iteration::pairs_of(const Piece& hash) {
  const Span span = hash.parts[0]->span;
  if (kernel_.has_aliases) {
    not_supported(span, "a hash as a list, in a kernel that changes a scalar by another name",
                  "go through its `keys`");
  }
  Piece pairs = fresh(containers_.copies_of({{Piece::Kind::Hash, hash.parts}}, span)).front();
  pairs.reversed = hash.reversed;
  return pairs;
}

// Settles the pieces, and puts many constants in a table.
void Iteration::hold(Pieces& pieces) {
  const bool are_constants = std::ranges::all_of(pieces, [&](const Piece& piece) {
    const Expr& item = *piece.parts[0];
    const bool is_made =
        kernel_.is_plain() && item.as<Read>() && kernel_[item.as<Read>()->variable].name.empty();
    return piece.kind == Piece::Kind::Value && (constant_number(item) || item.as<Literal>() || is_made);
  });
  if (are_constants && pieces.size() > most_unrolled_constants) {
    pieces = elements_of(builder_.copy(containers_.new_array(pieces, pieces[0].parts[0]->span)));
  }
  for (Piece& piece : pieces) {
    if (piece.kind == Piece::Kind::Hash) piece = pairs_of(piece);
    if (piece.is_fresh) piece.parts[0] = builder_.copy(piece.parts[0]);
  }
  piece_lists_.settle(pieces);
}

ExprPtr Iteration::loop_variable_for(const ExprPtr& item, const std::string& name) {
  const auto* read = item->as<Read>();
  // A stand-in stays read-only, since perl would change its original.
  const bool is_made = read && kernel_[read->variable].name.empty() && !builder_.stands_in(read->variable);
  return item->as<NewArray>() || is_made ? frames_.declare(name, item, item->span) : item;
}

// Runs `body`, in a scope of its own, on an alias of each item. Items that are not variables or elements
// are put in variables called `name`.
void Iteration::for_each(Pieces pieces, const std::string& name, const EachItem& body, bool is_live) {
  hold(pieces);
  const Pieces held = MoveGuards::held_by_index(pieces);
  // Perl goes through one array by its indices, forwards or backwards.
  const bool follows = is_live && pieces[0].kind == Piece::Kind::Array;
  const bool may_need_cells = !held.empty() && !lists_aliases_;
  const bool has_cells = may_need_cells && hindsight_.has(Need::LoopCells, held[0].parts[0]->span);
  if (has_cells && !follows) pieces = fresh(containers_.copies_of(pieces, held[0].parts[0]->span));
  const EachItem on_cell = [&](const ExprPtr& item) { body(builder_.stand_in(item)); };
  const EachItem on_alias = [&](const ExprPtr& item) {
    builder_.note_alias(item);
    Block trip = builder_.capture([&] { body(item); });
    builder_.refuse_stale_alias(item, trip);
    builder_.splice(std::move(trip));
  };
  const EachItem& on_counted = has_cells && follows ? on_cell : on_alias;
  const VariableId first_own = builder_.next_variable();
  Block trips = builder_.capture([&] {
    for (const Piece& piece : pieces) {
      frames_.in_scope([&] {
        if (piece.kind != Piece::Kind::Value) return count_through(piece, name, on_counted, is_live);
        on_alias(loop_variable_for(piece.parts[0], name));
      });
    }
  });
  for (const Piece& piece : pieces) builder_.refuse_changing_originals(piece.parts[0], trips);
  const bool may_fill = kernel_.is_plain() && MoveGuards::may_fill_reversed(pieces, trips);
  if (!kernel_.has_aliases) {
    if (may_fill) moves_.guard_missing(held);
    // Typing guards an array that the loop follows.
    if (!follows || pieces[0].reversed) moves_.refuse_moving(held, trips, first_own);
  } else if (may_need_cells && !has_cells && (may_fill || moves_.may_move(trips, first_own))) {
    hindsight_.learn(Need::LoopCells, held[0].parts[0]->span);
  }
  builder_.splice(std::move(trips));
}

void Iteration::count_through(const Piece& piece, const std::string& name, const EachItem& body,
                              bool is_live) {
  const ExprPtr& head = piece.parts[0];
  const Span span = head->span;
  if (piece.kind == Piece::Kind::Slice) {
    Pieces indices = piece.indices;
    if (piece.reversed) {
      std::ranges::reverse(indices);
      for (Piece& index : indices) index.reversed = !index.reversed;
    }
    return for_each(std::move(indices), "", [&](const ExprPtr& index) {
      body(make(span, Form::Element, {head, builder_.copy(index)}));
    });
  }

  const bool is_range = piece.kind == Piece::Kind::Range;
  const bool is_array = piece.kind == Piece::Kind::Array;
  const ExprPtr first = is_range ? head : make_integer(span, 0);
  const ExprPtr last =
      is_range ? piece.parts[1] : builder_.copy(plus(piece_lists_.count_of({piece}, span), -1));
  const VariableId counter = builder_.declare(is_range ? name : "", Builder::Mutability::ReadOnly);
  builder_.note_counter(counter);
  Block trip = frames_.in_branch([&] {
    const Restore sites(sites_, {});
    ExprPtr position = make(span, Read{counter});
    if (piece.reversed) position = minus(last, minus(position, first));
    if (is_array) return body(make(span, Form::Element, {head, builder_.copy(position)}));
    if (piece.parts.size() > 2) position = make(span, Form::RangeItem, {piece.parts[2], position});
    // The body may change its variable without steering the loop.
    body(frames_.declare(
        name, is_range ? position : make(span, TextOp::Substring, {head, position, make_integer(span, 1)}),
        span));
  });
  const bool follows = is_live && is_array && !piece.reversed && head->as<Read>();
  builder_.emit(span, Count{counter, first, last, std::move(trip), follows ? head : nullptr, sites_});
}

}  // namespace percuda::core
