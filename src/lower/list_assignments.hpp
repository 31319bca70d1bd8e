#pragma once

#include <string>

#include "src/lower/context.hpp"

namespace percuda::core {

// Lowers declarations, and assignments to lists, arrays and hashes.
class ListAssignmentLowering {
 public:
  explicit ListAssignmentLowering(Lowering& all);

  Pieces list_assignment(const ast::Assignment& assignment, Span span, Context context);
  Pieces assigned_list(const ast::Expr& value, std::size_t scalar_targets, bool needs_all);
  void add_targets(const ast::Expr& target, Pieces& targets);
  void assign_list(const Pieces& targets, Pieces given, Span span);
  Pieces declaration(const ast::Declaration& declaration, Span span, Pieces given);
  Piece declare_whole(const std::string& name, Pieces given, Span span);

 private:
  void copy_ahead(Pieces& given, std::size_t scalars, bool takes_rest, Span span);
  Pieces assign_in_turn(const ast::Assignment& assignment, Span span, Context context);
  void assign_whole(const Piece& target, Pieces given, Span span);
  void assign_fixed_array(const ExprPtr& target, const Values& given, Span span);
  Pieces declare_globals(const ast::Declaration& declaration, Span span, Pieces given);

  Kernel& kernel_;
  Builder& builder_;
  Frames& frames_;
  Variables& variables_;
  ExpressionLowering& expressions_;
  Containers& containers_;
  AssignmentLowering& assignments_;
  ListLowering& lists_;
  PieceLists& piece_lists_;
  Iteration& iteration_;
  CallLowering& calls_;
  BlockFunctions& blocks_;
  StateVariables& state_;
  ArgumentLowering& arguments_;
};

}  // namespace percuda::core
