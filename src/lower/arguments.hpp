#pragma once

#include <vector>

#include "src/lower/context.hpp"

namespace percuda::core {

// Lowers a sub's arguments. @_ is no real array until something needs it to be one.
class ArgumentLowering {
 public:
  explicit ArgumentLowering(Lowering& all);

  Pieces sub_arguments(const ast::Sub& sub, const ast::Call& call);
  void bind_signature(const std::vector<ast::Parameter>& signature, Span call);
  // Whether these are the kernel's own parameters, which a call need not give.
  bool may_lack_arguments();
  Pieces argument_pieces();
  ExprPtr argument_array(Span span);
  ExprPtr reference_to_arguments(Span span);
  void gather_arguments(Span span);
  ExprPtr argument_count(Span span);
  ExprPtr argument(const ExprPtr& index, Span span);
  ExprPtr shift_argument(Span span);
  void refuse_changing_copied(const ExprPtr& target, Span span);

 private:
  bool has_copies_of_callers();
  void require_argument_count(std::size_t least, std::size_t most, Span call);

  Hindsight& hindsight_;
  Kernel& kernel_;
  Builder& builder_;
  Frames& frames_;
  Variables& variables_;
  Results& results_;
  ExpressionLowering& expressions_;
  Containers& containers_;
  ListAssignmentLowering& list_assignments_;
  ListLowering& lists_;
  MissingElements& missing_;
  PieceLists& piece_lists_;
  SubLowering& subs_;
};

}  // namespace percuda::core
