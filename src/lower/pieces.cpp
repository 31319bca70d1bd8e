// Using a list that is in pieces: counting it, writing it out, and going through it.

#include <fmt/core.h>

#include <algorithm>

#include "src/lower/lowerer.hpp"
#include "src/support/restore.hpp"

namespace percuda::core {
namespace {

// A loop over more constants than this runs over a table, and is not unrolled.
constexpr std::size_t most_unrolled_constants = 8;

ExprPtr minus(const ExprPtr& left, const ExprPtr& right) {
  return operation(Operator::Subtract, left, right);
}

ExprPtr size_of_range(const Piece& range) { return plus(minus(range.parts[1], range.parts[0]), 1); }

ExprPtr byte_count(const ExprPtr& text) { return make(text->span, TextOp::Length, {text}); }

[[noreturn]] void refuse_hash(const Piece& piece) {
  not_supported(piece.parts[0]->span, "a hash as a list",
                "pass a reference to it, or go through `sort keys`");
}

}  // namespace

void check_length(Int128 length, Span span) {
  if (length > longest_list) {
    not_supported(span, fmt::format("a list or a local array of over {} elements", longest_list),
                  "pass an array as a parameter");
  }
}

// Leaves aliases that later effects cannot redirect.
void Lowerer::settle(Pieces& pieces) {
  for (Piece& piece : pieces) {
    settle(piece.indices);
    for (ExprPtr& part : piece.parts) {
      if (part->as<NewArray>()) {
        part = freeze(part);
      } else if (piece.kind == Piece::Kind::Value) {
        part = builder_.settle(part);
      } else {
        part = piece.kind == Piece::Kind::Range || piece.kind == Piece::Kind::Bytes
                   ? builder_.copy(part)
                   : builder_.hold_array(part);
      }
    }
  }
}

// Leaves the values as they are now.
void Lowerer::keep_values(Pieces& pieces) {
  if (!is_plain()) pieces = as_pieces(expand(pieces));
  for (Piece& piece : pieces) {
    const bool has_elements = piece.kind == Piece::Kind::Array || piece.kind == Piece::Kind::Slice;
    if (has_elements && !is_spare(piece))
      piece = fresh(new_array(Pieces{piece}, piece.parts[0]->span)).front();
    for (ExprPtr& part : piece.parts) part = freeze(part);
  }
}

// A copy that leaves a grid kernel's new array unmade, so that it can still become a row of another.
ExprPtr Lowerer::freeze(const ExprPtr& value) {
  if (!value->as<NewArray>()) return builder_.copy(value);
  Values items;
  for (const ExprPtr& item : value->operands) items.push_back(freeze(item));
  return make(value->span, value->node, std::move(items));
}

// The values, if their number is known. A grid kernel needs it to be, and a plain kernel has no use for many.
std::optional<Values> Lowerer::counted(const Pieces& pieces) {
  const auto is_short = [](const Piece& piece) {
    const std::optional<Number> size =
        piece.kind == Piece::Kind::Range ? constant_number(*size_of_range(piece)) : std::nullopt;
    return piece.kind == Piece::Kind::Value || (size && size->as_double() <= most_unrolled_constants);
  };
  return !is_plain() || std::ranges::all_of(pieces, is_short) ? std::optional(expand(pieces)) : std::nullopt;
}

Values Lowerer::expand(const Pieces& pieces) {
  Values expanded;
  for (const Piece& piece : pieces) {
    const ExprPtr& head = piece.parts[0];
    Values items;
    if (piece.kind == Piece::Kind::Value) {
      items = {head};
    } else if (piece.kind == Piece::Kind::Range) {
      const std::int64_t count = known_count(size_of_range(piece));
      const ExprPtr base = make(head->span, Constant{builder_.known_number(head)});
      for (std::int64_t step = 0; step < count; ++step) items.push_back(plus(base, step));
    } else if (piece.kind == Piece::Kind::Hash) {
      refuse_hash(piece);
    } else if (const auto* made = piece.is_fresh ? head->as<NewArray>() : nullptr) {
      for (std::int64_t copy = 0; copy < made->repeat; ++copy) {
        items.insert(items.end(), head->operands.begin(), head->operands.end());
      }
    } else {
      const std::int64_t count = known_count(count_of({piece}, head->span));
      const ExprPtr held = builder_.hold_array(head);
      for (std::int64_t step = 0; step < count; ++step) items.push_back(element_at(held, step));
    }
    if (piece.reversed) std::ranges::reverse(items);
    expanded.insert(expanded.end(), items.begin(), items.end());
    if (!is_plain()) check_length(expanded.size(), head->span);
  }
  return expanded;
}

std::int64_t Lowerer::known_count(const ExprPtr& count) {
  const std::optional<Number> known =
      builder_.known_number(make(count->span, Apply{Operator::ToInteger}, {count}));
  if (!known) {
    not_supported(count->span, "a list whose length is known only at run time",
                  is_plain()
                      ? "name each value, or put the list in an array"
                      : "take its length from a `use constant`, loop over it, or pass a reference to it");
  }
  check_length(known->as_integer(), count->span);
  return std::max<std::int64_t>(0, static_cast<std::int64_t>(known->as_integer()));
}

ExprPtr Lowerer::count_of(const Pieces& pieces, Span span) {
  ExprPtr total = make_integer(span, std::ranges::count(pieces, Piece::Kind::Value, &Piece::kind));
  for (const Piece& piece : pieces) {
    ExprPtr size;
    switch (piece.kind) {
      case Piece::Kind::Value: continue;
      case Piece::Kind::Range:
        size = operation(Operator::Max, size_of_range(piece), make_integer(span, 0));
        break;
      case Piece::Kind::Array: size = length_of(piece.parts[0]); break;
      case Piece::Kind::Slice: size = count_of(piece.indices, span); break;
      case Piece::Kind::Bytes: size = byte_count(piece.parts[0]); break;
      case Piece::Kind::Hash: refuse_hash(piece);
    }
    total = constant_number(*total) == Number{} ? size : operation(Operator::Add, total, size);
  }
  return total;
}

// Takes exactly `count` values off the front, with undef for those that are lacking. What is left is right
// only with `keeps_rest`.
Values Lowerer::take_leading(Pieces& pieces, std::size_t count, bool keeps_rest, Span span) {
  Values leading;
  while (leading.size() < count && !pieces.empty()) {
    const Piece piece = pieces.front();
    const auto wanted = static_cast<std::int64_t>(count - leading.size());
    if (piece.kind == Piece::Kind::Value) {
      leading.push_back(piece.parts[0]);
      pieces.erase(pieces.begin());
    } else if (piece.kind == Piece::Kind::Array && pieces.size() == 1 && !keeps_rest) {
      const ExprPtr held = builder_.hold_array(piece.parts[0]);
      for (std::int64_t at = 0; at < wanted; ++at)
        leading.push_back(element_at(held, piece.reversed ? -1 - at : at));
      pieces.clear();
    } else if (const std::optional<Values> values = counted({piece})) {
      const Pieces items = as_pieces(*values);
      pieces.insert(pieces.erase(pieces.begin()), items.begin(), items.end());
    } else {
      pieces = fresh(new_array(std::move(pieces), span));
      for (std::int64_t at = 0; keeps_rest && at < wanted; ++at) {
        leading.push_back(builder_.copy(element_at(pieces[0].parts[0], 0)));
        edit(Edit::How::Shift, pieces[0].parts, span);
      }
    }
  }
  leading.resize(count, make_undef(span));
  return leading;
}

// Runs `body`, in a scope of its own, on an alias of each item. Items that are not variables or elements
// are put in variables called `name`.
void Lowerer::for_each(Pieces pieces, const std::string& name, const EachItem& body, bool is_live) {
  const bool are_constants = std::ranges::all_of(pieces, [&](const Piece& piece) {
    const Expr& item = *piece.parts[0];
    const bool is_made = is_plain() && item.as<Read>() && kernel_[item.as<Read>()->variable].name.empty();
    return piece.kind == Piece::Kind::Value && (constant_number(item) || item.as<Literal>() || is_made);
  });
  if (are_constants && pieces.size() > most_unrolled_constants) {
    pieces = elements_of(builder_.copy(new_array(pieces, pieces[0].parts[0]->span)));
  }
  for (Piece& piece : pieces) {
    if (piece.is_fresh) piece.parts[0] = builder_.copy(piece.parts[0]);
  }
  settle(pieces);
  const Pieces held = held_by_index(pieces);
  // Perl goes through one array by its indices, forwards or backwards.
  const bool follows = is_live && pieces[0].kind == Piece::Kind::Array;
  const bool has_cells =
      !held.empty() && hindsight_.has(Need::Cells, held[0].parts[0]->span) && !lists_aliases_;
  if (has_cells && !follows) pieces = fresh(copies_of(pieces, held[0].parts[0]->span));
  const EachItem on_cell = [&](const ExprPtr& item) { body(builder_.stand_in(item)); };
  const VariableId first_own = builder_.next_variable();
  Block trips = builder_.capture([&] {
    for (const Piece& piece : pieces) {
      in_scope([&] {
        if (piece.kind != Piece::Kind::Value)
          return count_through(piece, name, has_cells && follows ? on_cell : body, is_live);
        const ExprPtr& item = piece.parts[0];
        const auto* read = item->as<Read>();
        // A stand-in stays read-only, since perl would change its original.
        const bool is_made =
            read && kernel_[read->variable].name.empty() && !builder_.stands_in(read->variable);
        body(item->as<NewArray>() || is_made ? declare(name, item, item->span) : item);
      });
    }
  });
  for (const Piece& piece : pieces) builder_.refuse_changing_originals(piece.parts[0], trips);
  const bool may_fill = is_plain() && may_fill_reversed(pieces, trips);
  if (kernel_.has_aliases) {
    if (!held.empty() && !has_cells && !lists_aliases_ && (may_fill || may_move(trips, first_own)))
      hindsight_.learn(Need::Cells, held[0].parts[0]->span);
  } else {
    if (may_fill) guard_missing(held);
    // Typing guards an array that the loop follows.
    if (!follows || pieces[0].reversed) refuse_moving(held, trips, first_own);
  }
  builder_.splice(std::move(trips));
}

void Lowerer::count_through(const Piece& piece, const std::string& name, const EachItem& body, bool is_live) {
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
  const ExprPtr last = is_range ? piece.parts[1] : builder_.copy(plus(count_of({piece}, span), -1));
  const VariableId counter = builder_.declare(is_range ? name : "", Builder::Mutability::ReadOnly);
  Block trip = in_branch([&] {
    const Restore sites(sites_, {});
    ExprPtr position = make(span, Read{counter});
    if (piece.reversed) position = minus(last, minus(position, first));
    if (is_array) return body(make(span, Form::Element, {head, builder_.copy(position)}));
    // The body may change its variable without steering the loop.
    body(declare(name,
                 is_range ? position : make(span, TextOp::Substring, {head, position, make_integer(span, 1)}),
                 span));
  });
  const bool follows = is_live && is_array && !piece.reversed && head->as<Read>();
  builder_.emit(span, Count{counter, first, last, std::move(trip), follows ? head : nullptr, sites_});
}

}  // namespace percuda::core
