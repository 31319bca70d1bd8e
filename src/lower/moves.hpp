#pragma once

#include "src/lower/context.hpp"

namespace percuda::core {

// An alias of an element is known by its index. This guards the edits after which that would be another's.
class MoveGuards {
 public:
  // Which indices mean another element after an edit.
  enum class Moves { All, FromEnd, FromEndOrMissing };

  explicit MoveGuards(Lowering& all);

  bool may_move(const Stmt& stmt, VariableId first_own) const;
  bool may_move(const Block& block, VariableId first_own) const;
  static bool may_fill_reversed(const Pieces& pieces, const Block& block);
  void guard_missing(const Pieces& held);
  static Pieces held_by_index(const Pieces& pieces);
  void refuse_moving(const Piece& held, const ExprPtr& edited, Moves moves, Span span);
  void refuse_moving(const Pieces& held, Block& effects, VariableId first_own);
  void refuse_growing(const Pieces& held, Block& effects);

 private:
  Kernel& kernel_;
  Builder& builder_;
  Iteration& iteration_;
};

}  // namespace percuda::core
