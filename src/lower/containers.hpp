#pragma once

#include <set>

#include "src/lower/context.hpp"

namespace percuda::core {

// Lowers arrays and hashes: naming one, making one, and taking part of one.
class Containers {
 public:
  explicit Containers(Lowering& all);

  ExprPtr container(const ast::Expr& expr, IfUndef if_undef = IfUndef::Fail);
  ExprPtr length(const ast::Expr& expr, IfUndef if_undef = IfUndef::Fail);
  ExprPtr part(const ast::Expr& whole, const ast::Expr& subscript, Form form, Span span);
  // If it `rewinds`, as `keys` does, `each` starts again.
  ExprPtr key_count(const ExprPtr& hash, bool rewinds, Span span);
  Pieces keys_of(const ExprPtr& hash);
  // `delete`, from a hash that is held.
  ExprPtr take_entry(const ExprPtr& hash, const ExprPtr& key, Span span);
  ExprPtr new_array(Pieces pieces, Span span);
  ExprPtr new_array(Expressions items, Span span);
  ExprPtr new_hash(const Pieces& pieces, Span span);
  ExprPtr copies_of(Pieces aliases, Span span);
  void append_aliases(const ExprPtr& array, Pieces aliases, Span span);
  bool is_spare(const Piece& piece) const;
  void note_stand_ins(const Expr& array, const Pieces& aliases);
  ExprPtr standing_for_aliases(const ExprPtr& array);
  void append(const ExprPtr& array, Pieces pieces, Span span);
  void edit(Edit::How how, Values operands, Span span);

  bool stands_for_aliases(VariableId array) const { return alias_copies_.contains(array); }

 private:
  ExprPtr made_if_undef(const ExprPtr& reference, bool is_hash);
  ExprPtr hash_table(const Values& pairs, Span span);

  Kernel& kernel_;
  Builder& builder_;
  Frames& frames_;
  Variables& variables_;
  ExpressionLowering& expressions_;
  AssignmentLowering& assignments_;
  ListLowering& lists_;
  PieceLists& piece_lists_;
  Iteration& iteration_;
  ArgumentLowering& arguments_;

  std::set<VariableId> alias_copies_;  // Arrays of copies, where perl has the originals themselves.
};

}  // namespace percuda::core
