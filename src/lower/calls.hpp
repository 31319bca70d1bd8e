#pragma once

#include <optional>
#include <string>

#include "src/lower/context.hpp"

namespace percuda::core {

// Lowers calls by name: of perl's own functions, of those of modules, and of helpers.
class CallLowering {
 public:
  explicit CallLowering(Lowering& all);

  Pieces call(const ast::Call& call, Span span, Context context);
  Pieces library_function(const std::string& name, const ast::Call& call, Span span, Context context);
  Pieces own_library_function(const std::string& name, const Values& arguments, Span span, Context context);
  // How many times `wantarray` has been lowered.
  std::size_t contexts_asked() const { return contexts_asked_; }

 private:
  std::optional<Pieces> core_function(const std::string& name, const ast::Call& call, Span span,
                                      Context context);
  ExprPtr scalar_function(const std::string& name, const ast::Call& call, Span span);
  ExprPtr on_part(const std::string& name, const ast::Call& call, Span span);
  Values numeric_arguments(const std::string& name, const ast::Call& call, Span span, std::size_t count);
  ExprPtr wantarray(Span span);

  ExprPtr numeric_function(const std::string& name, const ast::Call& call, Span span);
  ExprPtr message(const std::string& name, const ast::Call& call, Span span);

  const std::optional<HostOffer>& offer_;
  Kernel& kernel_;
  Builder& builder_;
  Frames& frames_;
  Variables& variables_;
  Refusals& refusals_;
  ExpressionLowering& expressions_;
  Containers& containers_;
  ListAssignmentLowering& list_assignments_;
  ListLowering& lists_;
  PieceLists& piece_lists_;
  ArrayFunctions& array_functions_;
  ListFunctions& list_functions_;
  StringLowering& strings_;
  HostCalls& host_calls_;
  Patterns& patterns_;
  MessageLowering& messages_;
  RandomDraws& random_draws_;
  BlockFunctions& blocks_;
  SubLowering& subs_;
  Objects& objects_;
  Overloads& overloads_;
  Exceptions& exceptions_;

  std::size_t contexts_asked_ = 0;
};

}  // namespace percuda::core
