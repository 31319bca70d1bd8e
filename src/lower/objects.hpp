#pragma once

#include <set>
#include <string>
#include <vector>

#include "src/lower/context.hpp"

namespace percuda::core {

// Lowers `bless` and method calls. An object is a hash that has its class's name under `class_key`. A call
// has an arm for each sub that the method may be, and each is inlined as a helper is.
class Objects {
 public:
  explicit Objects(Lowering& all);

  ExprPtr bless(const ast::Call& call, Span span);
  Pieces method_call(const ast::Call& call, Span span, Context context);
  ExprPtr package_name(Span span) { return builder_.literal(span, current_package()); }

 private:
  // A method, with the classes that have it.
  struct Arm {
    NamedSub sub;
    std::vector<std::string> classes;
  };

  std::string current_package();
  void require_plain_kernel(Span span);
  bool is_ordinary(const std::string& package, Span span);
  std::optional<NamedSub> method_of(const std::string& package, const std::string& method, Span span);
  std::vector<Arm> arms_for(const std::string& method, const Pieces& arguments, Span span);
  ExprPtr is_among(const ExprPtr& name, const std::vector<std::string>& classes);
  ExprPtr invocant_of(const ast::Expr& written, Span span);
  Pieces run(const Arm& arm, const Pieces& arguments, Span span, Context context);
  Pieces dispatch(const std::string& method, const Pieces& arguments, Span span, Context context);

  Names& names_;
  Kernel& kernel_;
  Builder& builder_;
  Frames& frames_;
  Variables& variables_;
  Refusals& refusals_;
  Results& results_;
  ExpressionLowering& expressions_;
  ListLowering& lists_;
  MissingElements& missing_;
  PieceLists& piece_lists_;
  SubLowering& subs_;

  std::set<std::string> classes_;  // All that the kernel has named, or called a method of.
};

}  // namespace percuda::core
