#pragma once

#include <set>

#include "src/lower/context.hpp"

namespace percuda::core {

// Perl creates the missing elements of a list whose items may be assigned to, even if none then is.
class MissingElements {
 public:
  explicit MissingElements(Lowering& all);

  bool lengthens_arguments(const ast::Expr& indices);
  void mark_created(const ast::Expr& item, Creates creates);
  void mark_created(Expressions items, Creates creates);
  ExprPtr created_if_marked(const ast::Expr& written, const ExprPtr& part);
  Pieces created_if_marked(const ast::Expr& written, Pieces slice);

  bool is_marked(const ast::Expr& item) const { return created_.contains(&item); }

 private:
  void create_each(const ast::Expr& written, const Piece& part_of_slice);

  Kernel& kernel_;
  Builder& builder_;
  Frames& frames_;
  Containers& containers_;
  MoveGuards& moves_;
  PieceLists& piece_lists_;
  Iteration& iteration_;

  std::set<const ast::Expr*> created_;  // The parts of lists that perl creates if they are missing.
};

}  // namespace percuda::core
