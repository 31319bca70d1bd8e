#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "src/lower/context.hpp"

namespace percuda::core {

// Lowers what only perl can do, as calls into it. A host takes those only if it may not run the whole sub.
class HostCalls {
 public:
  explicit HostCalls(Lowering& all);

  bool are_taken() const { return offer_ && offer_->takes_calls; }
  // Whether the kernel may hold objects that are the host's.
  bool has_objects() const;
  void take_objects(Span span);
  // Of perl's own functions.
  static bool is_function_of_host(std::string_view name);

  // `name` is a sub's full one, or an arrow and a method's.
  Pieces call(const std::string& name, const Pieces& arguments, Answers answers, Span span, Context context);
  // Calls a sub of PerCUDA/Functions.pm.
  Pieces call_helper(const std::string& name, const Pieces& arguments, Answers answers, Span span,
                     Context context);
  // Nothing unless it is one of perl's own that the host runs.
  std::optional<Pieces> function(const std::string& name, const ast::Call& call, Span span, Context context);

 private:
  const std::optional<HostOffer>& offer_;
  Kernel& kernel_;
  Builder& builder_;
  Variables& variables_;
  ExpressionLowering& expressions_;
  Containers& containers_;
  ListLowering& lists_;
};

}  // namespace percuda::core
