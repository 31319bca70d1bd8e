#include "src/core/spelling_use.hpp"

#include <algorithm>
#include <vector>

namespace percuda::core {
namespace {

// Follows what the caller gave through the kernel's variables, in no order. Arithmetic ends the trail.
class SpellingFinder {
 public:
  explicit SpellingFinder(const Kernel& kernel) : kernel_(kernel), held_(kernel.variables.size()) {
    for (const Input& input : kernel.inputs) held_by(input.variable) = Origin::Input;
    for (const auto& table : kernel.tables) held_by(table.first) = Origin::Rest;
    if (kernel.rest) held_by(*kernel.rest) = Origin::Rest;
    do {
      grew_ = false;
      const auto look_into = [&](const Stmt& stmt) { visit(stmt); };
      for_each_stmt(kernel.body, look_into);
      for (const Sub& sub : kernel.subs) for_each_stmt(sub.body, look_into);
    } while (grew_);
  }

  TextUse use() const { return use_; }

 private:
  // Whether a value may be one that was given, or part of one. The later includes the earlier.
  enum class Origin { Kernel, Input, Rest };

  Origin& held_by(VariableId variable) { return held_[static_cast<std::size_t>(variable)]; }
  void raise(Origin& known, Origin origin) {
    grew_ |= origin > known;
    known = std::max(known, origin);
  }

  void test(Origin origin) {
    if (origin != Origin::Kernel) use_ = std::max(use_, TextUse::Truth);
  }
  // What a grid kernel hands back is numbers, but it may test what it has stored.
  void keep(Origin origin) {
    raise(stored_, origin);
    if (origin != Origin::Kernel && kernel_.is_plain()) use_ = std::max(use_, TextUse::Copies);
  }
  // A list that is changed goes back whole. The call knows which of its inputs may be, but not of the rest.
  void change(Origin origin) {
    if (origin == Origin::Rest) use_ = std::max(use_, TextUse::Copies);
  }

  Origin visit(const Expr& expr) {
    if (const auto* read = expr.as<Read>()) return held_by(read->variable);
    std::vector<Origin> operands;
    operands.reserve(expr.operands.size());
    for (const ExprPtr& operand : expr.operands) operands.push_back(visit(*operand));
    if (operands.empty()) return Origin::Kernel;

    if (expr.is(Form::Choice) || expr.is(Form::And) || expr.is(Form::Or) || expr.is(Operator::Not))
      test(operands[0]);
    const bool has_string_form =
        expr.is(Form::TextRange) || (expr.as<Apply>() && expr.as<Apply>()->has_string_form);
    const auto may_be_given_or_text = [&](const ExprPtr& operand) {
      return operand->as<Literal>() || operand->as<TextOp>() ||
             operands[&operand - expr.operands.data()] != Origin::Kernel;
    };
    if (has_string_form && std::ranges::max(operands) != Origin::Kernel &&
        std::ranges::all_of(expr.operands, may_be_given_or_text))
      use_ = TextUse::Cutting;
    if (expr.as<Apply>() && expr.as<Apply>()->counts_text && operands[0] != Origin::Kernel)
      use_ = std::max(use_, TextUse::Copies);
    if (expr.as<NewArray>()) keep(std::ranges::max(operands));
    if (expr.is(Form::Choice)) return std::max(operands[1], operands[2]);
    if (expr.is_part()) return std::max(operands[0], stored_);
    const bool yields_operand = expr.is(Form::And) || expr.is(Form::Or) || expr.is(Form::DefinedOr) ||
                                expr.is(Form::ArrayIn) || expr.is(Form::CellOf) || expr.is(Form::HashIn) ||
                                expr.is(Operator::Min) || expr.is(Operator::Max) || expr.is(Operator::OrZero);
    return yields_operand ? std::ranges::max(operands) : Origin::Kernel;
  }

  void visit(const Stmt& stmt) {
    for (const ExprPtr& expr : expressions_of(stmt)) visit(*expr);
    if (const auto* assign = stmt.as<Assign>()) raise(held_by(assign->variable), visit(*assign->value));
    if (const auto* choice = stmt.as<If>()) test(visit(*choice->condition));
    if (const auto* store = stmt.as<Store>()) {
      change(visit(*store->element));
      keep(visit(*store->value));
    }
    if (const auto* edit = stmt.as<Edit>()) {
      change(visit(*edit->operands.front()));
      if (!takes_count(edit->how)) keep(visit(*edit->operands.back()));
    }
    if (const auto* call = stmt.as<Call>()) {
      for (const ExprPtr& argument : call->arguments) keep(visit(*argument));
    }
  }

  static bool takes_count(Edit::How how) {
    return how == Edit::How::Resize || how == Edit::How::Reserve || how == Edit::How::Repeat;
  }

  const Kernel& kernel_;
  std::vector<Origin> held_;
  Origin stored_ = Origin::Kernel;
  TextUse use_ = TextUse::None;
  bool grew_ = false;
};

}  // namespace

TextUse find_spelling_use(const Kernel& kernel) { return SpellingFinder(kernel).use(); }

}  // namespace percuda::core
