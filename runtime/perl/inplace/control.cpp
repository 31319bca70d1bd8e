// Statements, branches and blocks.

#include "runtime/perl/inplace/step.hpp"

namespace percuda::perl::inplace {
namespace {

class Control : Step {
 public:
  explicit Control(const Step& step) : Step(step) {}

  Next run() {
    switch (op->op_type) {
      case OP_NULL:
      case OP_SCOPE:
      case OP_LINESEQ:
      case OP_SCALAR: return op->op_next;
      case OP_NEXTSTATE: return begin_statement();
      case OP_AND:
      case OP_ANDASSIGN: return short_circuit(scalars.truth(operand()), false, op->op_type == OP_AND);
      case OP_OR:
      case OP_ORASSIGN: return short_circuit(scalars.truth(operand()), true, op->op_type == OP_OR);
      case OP_DOR:
      case OP_DORASSIGN: return short_circuit(scalars.is_defined(operand()), true, op->op_type == OP_DOR);
      case OP_COND_EXPR: return choose();
      case OP_NOT: return give_truth(scalars.truth(operand()), true);
      case OP_DEFINED: return give_truth(scalars.is_defined(operand()), false);
      case OP_ENTER: return enter(Scope::Kind::Block);
      case OP_ENTERLOOP: return enter(Scope::Kind::Loop);
      case OP_LEAVE:
      case OP_LEAVELOOP: return leave();
      case OP_RANGE: return stack.context_of(op) == G_LIST ? Next(op->op_next) : std::nullopt;
      case OP_FLIP:
        return stack.context_of(op) == G_LIST ? Next(cLOGOPx(cUNOPx(op)->op_first)->op_other) : std::nullopt;
      default: return std::nullopt;
    }
  }

 private:
  const Item& operand() const { return stack.top(1)[0]; }

  // The recorder has dropped what the last statement left.
  Next begin_statement() const {
    if (!stack.end_statement() || (!stack.frame() && !reset_stack())) return std::nullopt;
    stack.state().statement = cCOPx(op);
    return op->op_next;
  }

  Next short_circuit(std::optional<bool> truth, bool stops_at, bool drops_operand) const {
    if (!truth) return std::nullopt;
    if (*truth == stops_at) return op->op_next;
    if (drops_operand) stack.pop(1);
    return cLOGOPx(op)->op_other;
  }

  Next choose() const {
    const std::optional<bool> truth = scalars.truth(operand());
    if (!truth) return std::nullopt;
    stack.pop(1);
    return *truth ? cLOGOPx(op)->op_other : op->op_next;
  }

  Next give_truth(std::optional<bool> truth, bool is_negated) const {
    return truth ? yield_truth(1, *truth != is_negated) : std::nullopt;
  }

  Next enter(Scope::Kind kind) const {
    const std::optional<U8> context = stack.context_of(op);
    if (!context) return std::nullopt;
    stack.enter({.kind = kind, .entry = op, .context = *context});
    return op->op_next;
  }

  Next leave() const {
    const Scope* const frame = stack.frame();
    if (!frame || (op->op_private & OPpLVALUE)) return std::nullopt;
    return stack.leave(*frame, stack.state().items.size() - frame->height) ? Next(op->op_next) : std::nullopt;
  }
};

}  // namespace

Next do_control(const Step& step) { return Control(step).run(); }

}  // namespace percuda::perl::inplace
