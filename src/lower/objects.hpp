#pragma once

#include <optional>
#include <string>
#include <vector>

#include "src/lower/context.hpp"
#include "src/lower/results.hpp"

namespace percuda::core {

// Lowers `bless`, method calls and the questions about classes. To bless is to store the class's name under
// `class_key`. A call has an arm for each sub that the method may be, and each is inlined as a helper is.
class Objects {
 public:
  explicit Objects(Lowering& all);

  // Those that the host or an earlier round has met.
  void meet_known_classes(Span span);
  // Null unless the function is one of these.
  ExprPtr function(const std::string& name, const ast::Call& call, Span span);
  Pieces method_call(const ast::Call& call, Span span, Context context);

  std::optional<NamedSub> method_of(const std::string& package, const std::string& method, Span span);
  bool has_method(const std::string& package, const std::string& method, Span span);
  ExprPtr is_among(const ExprPtr& name, const std::vector<std::string>& classes);

 private:
  // A method, with the classes that have it.
  struct Definition {
    NamedSub sub;
    std::vector<std::string> classes;
  };

  std::string current_package();
  void require_plain_kernel(Span span);
  bool is_supported(const std::string& package, Span span);
  void meet(const std::string& package, Span span);
  std::vector<std::string> known_classes(const std::function<bool(const std::string&)>& is_wanted);
  ExprPtr bless(const ast::Call& call, Span span);
  ExprPtr has_pseudo_method(const ExprPtr& value, const std::string& prefix, const ExprPtr& name,
                            bool needs_class);
  ExprPtr isa(const ast::Call& call, bool is_operator, Span span);
  ExprPtr universal_method(const std::string& method, const Pieces& arguments, Span span);
  std::vector<Definition> definitions_of(const std::string& method, const Pieces& arguments, Span span);
  ExprPtr invocant_of(const ast::Expr& written, Span span);
  Pieces dispatch(const std::string& method, const Pieces& arguments, Span span, Context context);

  const std::optional<HostOffer>& offer_;
  Names& names_;
  Hindsight& hindsight_;
  Kernel& kernel_;
  Builder& builder_;
  Frames& frames_;
  Variables& variables_;
  Results& results_;
  ExpressionLowering& expressions_;
  ListLowering& lists_;
  MissingElements& missing_;
  PieceLists& piece_lists_;
  HostCalls& host_calls_;
  SubLowering& subs_;
  Overloads& overloads_;
  Ndarrays& ndarrays_;

  std::optional<VariableId> any_method_;  // Holds what `can` gives.
};

}  // namespace percuda::core
