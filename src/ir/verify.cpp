#include "src/ir/verify.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "src/ir/make.hpp"
#include "src/ir/print.hpp"
#include "src/ir/types.hpp"
#include "src/ir/walk.hpp"
#include "src/support/overloaded.hpp"

namespace percuda::ir {
namespace {

bool is_bool(const Expr& expr) { return expr.type == Type{Primitive::Bool}; }

// Whether a value of one type may stand where the other is wanted.
bool fits(const Type& given, const Type& wanted) {
  const auto* part = std::get_if<ArrayType>(&given);
  const auto* whole = std::get_if<ArrayType>(&wanted);
  if (!part || !whole) return given == wanted;
  return part->storage == whole->storage && part->rank == whole->rank &&
         std::includes(whole->origins.begin(), whole->origins.end(), part->origins.begin(),
                       part->origins.end());
}

bool is_subscript(const Expr& array, const Expr& index, bool of_element) {
  const auto* type = std::get_if<ArrayType>(&array.type);
  return type && (type->rank == 1) == of_element && is_integer(index.type);
}

bool special_operands_suit(Op op, const Expr& expr) {
  const Expr& first = *expr.operands.front();
  const Expr& last = *expr.operands.back();
  switch (op) {
    case Op::Ratio:
      return is_integer(first.type) && first.type == last.type && expr.type == Type{Primitive::F64};
    case Op::Select:
      return is_bool(first) && fits(expr.operands[1]->type, expr.type) && fits(last.type, expr.type);
    case Op::Convert:
      return std::holds_alternative<Primitive>(first.type) &&
             (is_integer(expr.type) || is_fraction(expr.type));
    case Op::Row:
      return is_subscript(first, last, false) && expr.array_type().rank == first.array_type().rank - 1;
    case Op::Load:
      return is_subscript(first, last, true) && expr.type == Type{loaded_type(first.array_type().storage)};
    default: return is_integer(first.type) && first.type == expr.type && last.type == Type{Primitive::I64};
  }
}

bool operands_suit(Op op, const Expr& expr) {
  const OpInfo& row = info(op);
  if (std::ssize(expr.operands) != row.arity) return false;
  if (row.operands == OperandRule::Special) return special_operands_suit(op, expr);
  const Type& type = expr.operands.front()->type;
  if (type != expr.operands.back()->type || (row.is_test ? !is_bool(expr) : expr.type != type)) return false;
  switch (row.operands) {
    case OperandRule::Integers: return is_integer(type);
    case OperandRule::Fractions: return is_fraction(type);
    case OperandRule::Numbers: return is_integer(type) || is_fraction(type);
    default: return type == Type{Primitive::Bool};
  }
}

class Verifier {
 public:
  Verifier(const Kernel& kernel, std::string_view stage)
      : kernel_(kernel), stage_(stage), is_frozen_(kernel.variables.size()) {
    for (const Input& input : kernel.inputs) is_frozen_[index_of(input.variable)] = true;
  }

  void visit(const Block& block) {
    for (const Stmt& stmt : block) {
      for_each_node(
          stmt, [&](const ExprPtr& expr) { require(is_sound(*expr), stmt, "an expression is ill typed"); });
      require(is_sound(stmt), stmt, "a statement is ill formed");

      const std::vector<VariableId> counters =
          stmt.as<Assign>() ? std::vector<VariableId>{} : variables_set_by(stmt);
      for (const VariableId counter : counters) is_frozen_[index_of(counter)] = true;
      if (const auto* region = stmt.as<Region>()) labels_.push_back(region->label);
      for_each_block(stmt, [&](const Block& inner) { visit(inner); });
      if (stmt.as<Region>()) labels_.pop_back();
      for (const VariableId counter : counters) is_frozen_[index_of(counter)] = false;
    }
  }

 private:
  void require(bool holds, const Stmt& stmt, std::string_view problem) const {
    if (holds) return;
    fail(Code::Internal, stmt.span, fmt::format("internal error: after {}, {}", stage_, problem),
         "this is a fault in PerCUDA; the statement is\n" + to_string(kernel_, stmt));
  }

  bool is_sound(const Expr& expr) const {
    const auto has_own_type = [&](const ExprPtr& operand) { return operand->type == expr.type; };
    return expr.range.within(range_of(expr.type)) &&
           match(
               expr.node, [&](Op op) { return operands_suit(op, expr); },
               [&](const Constant& known) { return known.value.is_integer() == is_discrete(expr.type); },
               [&](const Read& read) { return expr.type == kernel_[read.variable].type; },
               [&](const CallBuiltin& called) {
                 return is_fraction(expr.type) && std::ssize(expr.operands) == called.builtin->arity &&
                        std::all_of(expr.operands.begin(), expr.operands.end(), has_own_type);
               },
               [&](const WholeArray& whole) {
                 return expr.type ==
                        Type{ArrayType{
                            kernel_[whole.array].storage, kernel_[whole.array].rank, {whole.array}}};
               },
               [&](const Extent& extent) {
                 return expr.type == Type{index_type(kernel_)} &&
                        extent.axis < expr.operands.at(0)->array_type().rank;
               },
               [&](const Assumed&) { return is_bool(expr); },
               [&](Intrinsic intrinsic) { return expr.type == call(intrinsic)->type; });
  }

  bool is_sound_store(const Expr& array, const Expr& index, const Expr& value) const {
    if (!is_subscript(array, index, true)) return false;
    const ArrayType& type = array.array_type();
    const bool rounds_once = type.storage == Storage::F16 && is_fraction(value.type);
    return (rounds_once || value.type == Type{loaded_type(type.storage)}) &&
           std::all_of(type.origins.begin(), type.origins.end(),
                       [&](ArrayId origin) { return kernel_[origin].written; });
  }

  bool counts(VariableId counter, const Expr& bound) const {
    return is_integer(bound.type) && bound.type == kernel_[counter].type;
  }

  bool is_sound(const Stmt& stmt) const {
    return match(
        stmt.node,
        [&](const Assign& assign) {
          return !is_frozen_[index_of(assign.variable)] &&
                 fits(assign.value->type, kernel_[assign.variable].type);
        },
        [&](const Store& store) { return is_sound_store(*store.array, *store.index, *store.value); },
        [&](const Update& update) {
          return is_sound_store(*update.array, *update.index, *update.value) &&
                 kernel_[update.old].type == Type{loaded_type(update.array->array_type().storage)};
        },
        [&](const Check& check) {
          return is_bool(*check.condition) && check.fault->text.size() == check.values.size() + 1;
        },
        [&](const If& branch) { return is_bool(*branch.condition); },
        [&](const For& loop) { return counts(loop.counter, *loop.begin) && counts(loop.counter, *loop.end); },
        [&](const Parallel& parallel) {
          return std::all_of(parallel.axes.begin(), parallel.axes.end(),
                             [&](const Parallel::Axis& axis) { return counts(axis.counter, *axis.extent); });
        },
        [&](const Leave& leave) {
          return std::find(labels_.begin(), labels_.end(), leave.label) != labels_.end();
        },
        [&](const Yield& yield) {
          return std::ranges::equal(yield.values, kernel_.results, {},
                                    [](const ExprPtr& value) { return value->type; });
        },
        [](const auto&) { return true; });
  }

  const Kernel& kernel_;
  std::string_view stage_;
  std::vector<bool> is_frozen_;  // Inputs, and counters inside their loops.
  std::vector<LabelId> labels_;
};

}  // namespace

void verify(const Kernel& kernel, std::string_view stage) { Verifier(kernel, stage).visit(kernel.body); }

}  // namespace percuda::ir
