#pragma once

#include <functional>
#include <optional>

#include "src/lower/context.hpp"

namespace percuda::core {

// Lowers expressions in list context, into pieces.
class ListLowering {
 public:
  explicit ListLowering(Lowering& all);

  Pieces pieces_of(Expressions items);
  void add_pieces(const ast::Expr& expr, Pieces& pieces, Context context = Context::List);
  void after(Pieces& pieces, Block effects, VariableId first_own, Span span);
  Pieces slice(const ast::Slice& slice, Span span, Context context);
  Pieces hash_slice(const ast::Expr& written, Span span);
  Pieces entries_at(const ExprPtr& hash, Pieces keys, Span span,
                    const std::function<ExprPtr(const ExprPtr&)>& entry = nullptr);

 private:
  std::optional<Pieces> as_table(Expressions items);
  Pieces own_pieces(const ast::Expr& expr, Context context);
  Pieces range(const ast::Binary& ends);
  Pieces repeat(const ast::Binary& binary, Span span);
  Pieces guarded_list(const ast::Binary& guard, Span site, Context context);
  ExprPtr list_to_slice(const ast::ExprPtr& list, Span span);

  Kernel& kernel_;
  Builder& builder_;
  Frames& frames_;
  Refusals& refusals_;
  Results& results_;
  ExpressionLowering& expressions_;
  Containers& containers_;
  ListAssignmentLowering& list_assignments_;
  MissingElements& missing_;
  MoveGuards& moves_;
  PieceLists& piece_lists_;
  Iteration& iteration_;
  CallLowering& calls_;
  SubLowering& subs_;
  Exceptions& exceptions_;
  ArgumentLowering& arguments_;
};

}  // namespace percuda::core
