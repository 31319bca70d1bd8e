#include "src/lower/piece_lists.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "src/lower/lowering.hpp"
#include "src/support/restore.hpp"

namespace percuda::core {
namespace {

ExprPtr size_of_range(const Piece& range) { return plus(minus(range.parts[1], range.parts[0]), 1); }

ExprPtr byte_count(const ExprPtr& text) { return make(text->span, TextOp::Length, {text}); }

[[noreturn]] void refuse_hash(const Piece& piece) {
  not_supported(piece.parts[0]->span, "a hash as a list, in a grid kernel", "pass a reference to it");
}

}  // namespace

void check_length(Int128 length, Span span) {
  if (length > longest_list) {
    not_supported(span, fmt::format("a list or a local array of over {} elements", longest_list),
                  "pass an array as a parameter");
  }
}

PieceLists::PieceLists(Lowering& all)
    : kernel_(all.kernel), builder_(all.builder), containers_(all.containers) {}

// Leaves aliases that later effects cannot redirect.
void PieceLists::settle(Pieces& pieces) {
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
void PieceLists::keep_values(Pieces& pieces) {
  if (!kernel_.is_plain()) pieces = as_pieces(expand(pieces));
  for (Piece& piece : pieces) {
    const bool has_elements = piece.kind == Piece::Kind::Array || piece.kind == Piece::Kind::Slice ||
                              piece.kind == Piece::Kind::Hash;
    if (has_elements && !containers_.is_spare(piece))
      piece = fresh(containers_.new_array(Pieces{piece}, piece.parts[0]->span)).front();
    for (ExprPtr& part : piece.parts) part = freeze(part);
  }
}

// A copy that leaves a grid kernel's new array unmade, so that it can still become a row of another.
ExprPtr PieceLists::freeze(const ExprPtr& value) {
  if (!value->as<NewArray>()) return builder_.copy(value);
  Values items;
  for (const ExprPtr& item : value->operands) items.push_back(freeze(item));
  return make(value->span, value->node, std::move(items));
}

// The values, if their number is known. A grid kernel needs it to be, and a plain kernel has no use for many.
std::optional<Values> PieceLists::counted(const Pieces& pieces) {
  const auto is_short = [](const Piece& piece) {
    const std::optional<Number> size =
        piece.kind == Piece::Kind::Range ? constant_number(*size_of_range(piece)) : std::nullopt;
    return piece.kind == Piece::Kind::Value || (size && size->as_double() <= most_unrolled_constants);
  };
  return !kernel_.is_plain() || std::ranges::all_of(pieces, is_short) ? std::optional(expand(pieces))
                                                                      : std::nullopt;
}

Values PieceLists::expand(const Pieces& pieces) {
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
    if (!kernel_.is_plain()) check_length(expanded.size(), head->span);
  }
  return expanded;
}

std::int64_t PieceLists::known_count(const ExprPtr& count) {
  const std::optional<Number> known =
      builder_.known_number(make(count->span, Apply{Operator::ToInteger}, {count}));
  if (!known) {
    not_supported(count->span, "a list whose length is known only at run time",
                  kernel_.is_plain()
                      ? "name each value, or put the list in an array"
                      : "take its length from a `use constant`, loop over it, or pass a reference to it");
  }
  check_length(known->as_integer(), count->span);
  return std::max<std::int64_t>(0, static_cast<std::int64_t>(known->as_integer()));
}

ExprPtr PieceLists::count_of(const Pieces& pieces, Span span) {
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
      case Piece::Kind::Hash:
        size = operation(Operator::Multiply, containers_.key_count(piece.parts[0], false, span),
                         make_integer(span, 2));
        break;
    }
    total = constant_number(*total) == Number{} ? size : operation(Operator::Add, total, size);
  }
  return total;
}

// Takes exactly `count` values off the front, with undef for those that are lacking. What is left is right
// only with `keeps_rest`.
Values PieceLists::take_leading(Pieces& pieces, std::size_t count, bool keeps_rest, Span span) {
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
      pieces = fresh(containers_.new_array(std::move(pieces), span));
      for (std::int64_t at = 0; keeps_rest && at < wanted; ++at) {
        leading.push_back(builder_.copy(element_at(pieces[0].parts[0], 0)));
        containers_.edit(Edit::How::Shift, pieces[0].parts, span);
      }
    }
  }
  leading.resize(count, make_undef(span));
  return leading;
}

}  // namespace percuda::core
