#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "src/lower/context.hpp"
#include "src/lower/results.hpp"

namespace percuda::core {

// Lowers the operators that a class overloads. Where an operand may be such an object, the operator gets an
// arm that calls the class's method, and typing drops the arms that cannot run. If that guess is wrong, the
// object reaches the plain operator, which refuses it.
class Overloads {
 public:
  using Plain = std::function<ExprPtr(Values)>;

  explicit Overloads(Lowering& all);

  void add_class(const std::string& package, Span span);
  bool is_overloaded(const std::string& package) const;
  // Inside such a class's methods, only what is in a variable is taken for an object.
  void name_objects(Pieces& arguments);

  // With `assigns`, as in `+=`.
  ExprPtr binary(ast::BinaryOp op, Values operands, bool assigns, Span span, const Plain& plain);
  // `name` is as `use overload` has it.
  ExprPtr unary(const std::string& name, Values operands, Span span, const Plain& plain);
  ExprPtr as_text(const ExprPtr& value);
  // For a value that is only tested.
  ExprPtr as_truth(const ExprPtr& value);
  bool may_decide_truth() const;

 private:
  // Gets the object, the other operand, and whether they are swapped.
  using Call = std::function<ExprPtr(Values)>;

  bool may_apply_to(const ExprPtr& operand) const;
  std::optional<Call> method_for(const std::string& package, const std::string& name, Span span);
  std::optional<Call> binary_method(const std::string& package, ast::BinaryOp op, bool assigns, Span span);
  std::optional<Call> unary_method(const std::string& package, const std::string& name, Span span);
  Arm arm_for(const std::string& package, const ExprPtr& object, Call call, Values arguments);
  ExprPtr choose(std::vector<Arm> arms, const std::function<ExprPtr()>& plain, Span span);

  Kernel& kernel_;
  Builder& builder_;
  Results& results_;
  ExpressionLowering& expressions_;
  SubLowering& subs_;
  Objects& objects_;

  std::vector<const ast::Sub*> running_;  // The methods of operators that are being inlined.
};

}  // namespace percuda::core
