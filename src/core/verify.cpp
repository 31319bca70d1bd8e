#include "src/core/verify.hpp"

#include <algorithm>

#include "src/support/overloaded.hpp"

namespace percuda::core {
namespace {

bool has_right_operands(const Expr& expr, Form form) {
  const std::size_t count = expr.operands.size();
  switch (form) {
    case Form::ArgumentCount:
    case Form::WantsValue:
    case Form::WantsList:
    case Form::Cell: return count == 0;
    case Form::Exists:
    case Form::ArrayIn:
    case Form::HashIn:
    case Form::CellOf:
    case Form::Create: return count == 1 && expr.operands[0]->is_part();
    case Form::Tied:
    case Form::Untied:
    case Form::Length: return count == 1;
    case Form::Choice:
    case Form::Random: return count == 3;
    case Form::Sample: return count >= 2;
    default: return count == 2;
  }
}

class Verifier {
 public:
  explicit Verifier(const Kernel& kernel) : kernel_(kernel) {}

  void visit(const Block& block) {
    for (const Stmt& stmt : block) {
      for (const VariableId set : variables_set_by(stmt)) {
        require_known(set, stmt.span);
        require(std::ranges::count(counters_, set) == 0, stmt.span, "a loop's body assigns to its counter");
      }
      for_each_node(stmt, [&](const Expr& expr) { check(expr); });
      check(stmt);

      const auto* region = stmt.as<Region>();
      const auto* count = stmt.as<Count>();
      if (region) labels_.push_back(region->label);
      if (count) counters_.push_back(count->counter);
      for (const Block* inner : blocks_of(stmt)) visit(*inner);
      if (region) labels_.pop_back();
      if (count) counters_.pop_back();
    }
  }

 private:
  static void require(bool holds, Span span, const char* problem) {
    if (!holds) fail(Code::Internal, span, std::string("lowering has gone wrong: ") + problem);
  }

  void require_known(VariableId variable, Span span) const {
    require(static_cast<std::size_t>(variable) < kernel_.variables.size(), span,
            "a variable is not the kernel's");
  }

  void check(const Expr& expr) const {
    require(std::ranges::count(expr.operands, nullptr) == 0, expr.span, "an operand is missing");
    if (const auto* read = expr.as<Read>()) require_known(read->variable, expr.span);
    if (const auto* form = expr.as<Form>())
      require(has_right_operands(expr, *form), expr.span, "a form has the wrong operands");
    if (const auto* literal = expr.as<Literal>(); literal && literal->bytes.size() > 1)
      require(kernel_.literals.find(literal->bytes) != std::string::npos, expr.span,
              "a string is not among the literals");
  }

  void check(const Stmt& stmt) const {
    const Span span = stmt.span;
    match(
        stmt.node,
        [&](const Store& store) { require(store.element->is_part(), span, "a store has no place"); },
        [&](const Leave& leave) {
          require(std::ranges::count(labels_, leave.label) > 0, span, "a jump is outside its region");
        },
        [&](const Die& die) {
          require(die.text.size() == die.values.size() + 1, span, "a message has the wrong number of values");
        },
        [&](const Edit& edit) {
          require(kernel_.is_plain() && !edit.operands.empty(), span, "an edit has no list");
        },
        [&](const Call& call) {
          require(call.sub < kernel_.subs.size(), span, "a call is of no sub");
          const Sub& sub = kernel_.subs[call.sub];
          require(call.arguments.size() == sub.parameters.size() && call.results.size() == sub.results.size(),
                  span, "a call does not suit its sub");
        },
        [](const auto&) {});
  }

  const Kernel& kernel_;
  std::vector<LabelId> labels_;       // Of the regions around here.
  std::vector<VariableId> counters_;  // Of the loops around here.
};

}  // namespace

void verify(const Kernel& kernel) {
  Verifier verifier(kernel);
  verifier.visit(kernel.body);
  for (const Sub& sub : kernel.subs) verifier.visit(sub.body);
}

}  // namespace percuda::core
