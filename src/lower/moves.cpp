#include "src/lower/moves.hpp"

#include <algorithm>
#include <utility>

#include "src/core/alias_guards.hpp"
#include "src/lower/lowering.hpp"

namespace percuda::core {
namespace {

ExprPtr is_negative(const ExprPtr& index) {
  return operation(Operator::Less, make(index->span, Apply{Operator::ToInteger}, {index}),
                   make_integer(index->span, 0));
}

// The element that the statement creates, or null.
ExprPtr created_by(const Stmt& stmt) {
  const auto* assign = stmt.as<Assign>();
  const ExprPtr part = assign && assign->value->is(Form::Create) ? assign->value->operands[0] : nullptr;
  return part && part->is(Form::Element) ? part : nullptr;
}

MoveGuards::Moves moves_of(Edit::How how) {
  using enum MoveGuards::Moves;
  if (shifts_elements(how)) return All;
  return drops_elements(how) ? FromEnd : FromEndOrMissing;
}

}  // namespace

MoveGuards::MoveGuards(Lowering& all)
    : kernel_(all.kernel), builder_(all.builder), iteration_(all.iteration) {}

// Whether the statement itself may change the length of an array from before.
bool MoveGuards::may_move(const Stmt& stmt, VariableId first_own) const {
  const auto* edit = stmt.as<Edit>();
  return stmt.as<Call>() ||
         (edit && edit->how != Edit::How::Reserve && !builder_.is_own_array(*edit->operands[0], first_own) &&
          !builder_.is_made_for_list(*edit->operands[0]));
}

bool MoveGuards::may_move(const Block& block, VariableId first_own) const {
  bool moves = false;
  for_each_stmt(block, [&](const Stmt& stmt) { moves |= may_move(stmt, first_own) || created_by(stmt); });
  return moves;
}

// `reverse` creates no element, so one that is missing stays undef in the list, whatever is stored later.
bool MoveGuards::may_fill_reversed(const Pieces& pieces, const Block& block) {
  bool stores = false;
  for_each_stmt(block, [&](const Stmt& stmt) { stores |= stmt.as<Store>() != nullptr; });
  return stores && std::ranges::any_of(pieces, [](const Piece& piece) {
           return piece.reversed && piece.kind != Piece::Kind::Array && !held_by_index({piece}).empty();
         });
}

// Ends the kernel unless all these elements exist.
void MoveGuards::guard_missing(const Pieces& held) {
  for (const Piece& piece : held)
    refuse_moving(piece, piece.parts[0], Moves::FromEndOrMissing, piece.parts[0]->span);
}

// Each as an Array or a Slice. The pieces are settled.
Pieces MoveGuards::held_by_index(const Pieces& pieces) {
  Pieces held;
  for (const Piece& piece : pieces) {
    if (piece.is_fresh) continue;
    if (piece.kind == Piece::Kind::Array || piece.kind == Piece::Kind::Slice) held.push_back(piece);
    if (piece.kind == Piece::Kind::Value && piece.parts[0]->is(Form::Element))
      held.push_back(
          {Piece::Kind::Slice, {piece.parts[0]->operands[0]}, as_pieces({piece.parts[0]->operands[1]})});
  }
  return held;
}

void MoveGuards::refuse_moving(const Piece& held, const ExprPtr& edited, Moves moves, Span span) {
  const Die refusal = alias_guard("changing the length of an array while a list holds its elements",
                                  "copy the list to a `my` array first");
  const auto refuse_if_outside = [&](const ExprPtr& least, const ExprPtr& greatest) {
    const ExprPtr from_end = is_negative(least);
    if (constant_number(*from_end) != Number{}) builder_.branch(from_end, {{span, refusal}});
    if (moves == Moves::FromEndOrMissing)
      builder_.branch(operation(Operator::GreaterEqual, greatest, length_of(edited)), {{span, refusal}});
  };
  Block tests = builder_.capture([&] {
    if (moves == Moves::All) return builder_.emit(span, refusal);
    for (const Piece& indices : held.indices) {
      if (indices.kind == Piece::Kind::Range) {
        refuse_if_outside(indices.parts[0], indices.parts[1]);
      } else if (!indices.are_in_range) {
        iteration_.for_each({indices}, "", [&](const ExprPtr& index) { refuse_if_outside(index, index); });
      }
    }
  });
  if (!tests.empty()) builder_.branch(make(span, Form::MayBeSame, {held.parts[0], edited}), std::move(tests));
}

void MoveGuards::refuse_moving(const Pieces& held, Block& effects, VariableId first_own) {
  if (held.empty() || kernel_.has_aliases) return;
  effects = builder_.capture([&] {
    for (Stmt& stmt : effects) {
      for (Block* inner : blocks_in(stmt)) refuse_moving(held, *inner, first_own);
      const auto* edit = stmt.as<Edit>();
      if (auto* call = std::get_if<Call>(&stmt.node)) {
        for (const Piece& piece : held) call->held_by_index.push_back(piece.parts[0]);
      } else if (may_move(stmt, first_own)) {
        for (const Piece& piece : held)
          refuse_moving(piece, edit->operands[0], moves_of(edit->how), stmt.span);
      }
      builder_.splice({std::move(stmt)});
    }
  });
}

// A whole array among them would get the new elements too.
void MoveGuards::refuse_growing(const Pieces& held, Block& effects) {
  if (held.empty() || kernel_.has_aliases) return;
  effects = builder_.capture([&] {
    for (Stmt& stmt : effects) {
      for (Block* inner : blocks_in(stmt)) refuse_growing(held, *inner);
      const ExprPtr element = created_by(stmt);
      Block tests = builder_.capture([&] {
        for (const Piece& piece : element ? held : Pieces{})
          refuse_moving(piece, element->operands[0],
                        piece.kind == Piece::Kind::Array ? Moves::All : Moves::FromEnd, stmt.span);
      });
      if (!tests.empty()) {
        builder_.branch(
            operation(Operator::GreaterEqual, element->operands[1], length_of(element->operands[0])),
            std::move(tests));
      }
      builder_.splice({std::move(stmt)});
    }
  });
}

}  // namespace percuda::core
