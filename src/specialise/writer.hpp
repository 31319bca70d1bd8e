#pragma once

#include <functional>
#include <string>
#include <vector>

#include "src/ir/ir.hpp"

namespace percuda::specialise {

// A fault whose message has a number at each `{}` and a string at each `{text}`.
// Text from the kernel goes in `subject`, at `{subject}`.
struct Complaint {
  Code code;
  std::string_view message;
  std::string_view help;
  std::string subject;
  Guess guess = Guess::None;  // If the check guards one.
};

// Appends typed statements to a kernel.
class Writer {
 public:
  explicit Writer(ir::Kernel& kernel) : kernel_(kernel), block_(&kernel.body) {}

  // The Perl statement that what follows comes from.
  void set_origin(Span span) { origin_ = span; }
  void emit(decltype(ir::Stmt::node) node) { block_->push_back({origin_, std::move(node)}); }
  void splice(ir::Block block);
  // Runs `build` and returns what it emitted, in place of emitting it.
  ir::Block capture(const std::function<void()>& build);

  ir::VariableId declare(std::string name, ir::Type type, bool owns = false);
  // The value in a new temporary.
  ir::ExprPtr copy(const ir::ExprPtr& value);
  // The value in a form that is cheap to repeat.
  ir::ExprPtr hold(const ir::ExprPtr& value);
  void perform(ir::Routine routine, std::vector<ir::ExprPtr> operands) {
    emit(ir::Perform{routine, std::move(operands)});
  }
  // Emits what `build` does, to run only if the condition is false.
  void unless(const ir::ExprPtr& condition, const std::function<void()>& build);
  void check(const ir::ExprPtr& condition, Span span, const Complaint& complaint,
             std::vector<ir::ExprPtr> values = {});
  // Of what a routine has given. The heap supplies the words.
  void check_heap(const ir::ExprPtr& answer, Span span);

 private:
  ir::Kernel& kernel_;
  ir::Block* block_;
  Span origin_;
};

// Whether an integer is in the range.
ir::ExprPtr is_within(const ir::ExprPtr& value, ir::Range range);

// The text of a span, or `otherwise` if that would not read well in a message.
std::string quote(Span span, std::string_view otherwise);

}  // namespace percuda::specialise
