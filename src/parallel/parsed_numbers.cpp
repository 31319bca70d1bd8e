#include "src/parallel/parsed_numbers.hpp"

#include <algorithm>
#include <array>

#include "src/analysis/invariants.hpp"
#include "src/analysis/uses.hpp"

namespace percuda::parallel {
namespace {

bool is_parse(const ir::Expr& node) {
  return node.is(Intrinsic::NumberIn) || node.is(Intrinsic::LeadingNumberIn);
}

// Whether it is defined for all operands, whatever checks have or have not been made.
bool is_total(const ir::Expr& node) {
  constexpr std::array ops{Op::Less, Op::LessEqual, Op::Equal,  Op::NotEqual, Op::Not,
                           Op::And,  Op::Or,        Op::Select, Op::Convert};
  constexpr std::array intrinsics{Intrinsic::Box,         Intrinsic::BoxText,      Intrinsic::TagOf,
                                  Intrinsic::UnboxSigned, Intrinsic::UnboxInteger, Intrinsic::UnboxFraction};
  const auto is_it = [&](auto kind) { return node.is(kind); };
  return node.as<ir::Constant>() || node.as<ir::WholeArray>() || is_parse(node) ||
         std::ranges::any_of(ops, is_it) || std::ranges::any_of(intrinsics, is_it);
}

class ParseHoister {
 public:
  ParseHoister(ir::Kernel& host, Block& statements)
      : host_(host), statements_(statements), assignments_(count_assignments(statements)) {}

  // Replaces the variables that only name such a value, or a string.
  void forward(const std::vector<VariableId>& results) {
    ir::VariableSet outer = ir::Liveness(statements_).at_start_of(statements_);
    outer.insert(results.begin(), results.end());
    std::map<VariableId, ExprPtr> values;
    const auto in_full = [&](const ExprPtr& node) {
      const auto value = node->as<ir::Read>() ? values.find(*variable_of(*node)) : values.end();
      return value == values.end() ? node : value->second;
    };
    ir::rewrite_statements(statements_, [&](Stmt stmt, Block& out) {
      const auto* const only = stmt.as<ir::Assign>();
      if (only && assignments_.at(only->variable) == 1 && !outer.contains(only->variable)) {
        const ExprPtr value = ir::rewrite_bottom_up(only->value, in_full);
        const bool is_string = value->is(Intrinsic::BoxText) ||
                               (value->as<ir::Read>() && value->type == ir::Type{Primitive::U64});
        if (is_fixed(value) && (is_string || any_node(value, is_parse)))
          return void(values[only->variable] = value);
      }
      out.push_back(std::move(stmt));
    });
    ir::rewrite_bottom_up(statements_, in_full);
  }

  std::map<VariableId, ExprPtr> hoist() && {
    ir::for_each_stmt(statements_, [&](Stmt& stmt) {
      ir::for_each_expr(stmt, [&](ExprPtr& expr) { expr = hoisted(expr); });
    });
    return std::move(hoisted_);
  }

 private:
  bool is_fixed(const ExprPtr& value) const {
    return !any_node(value, [&](const ir::Expr& node) {
      return node.as<ir::Read>() ? assignments_.contains(*variable_of(node)) : !is_total(node);
    });
  }

  ExprPtr hoisted(const ExprPtr& expr) {
    if (!any_node(expr, is_parse)) return expr;
    if (!is_fixed(expr)) {
      std::vector<ExprPtr> operands;
      for (const ExprPtr& operand : expr->operands) operands.push_back(hoisted(operand));
      return ir::with_operands(expr, std::move(operands));
    }
    auto known = std::ranges::find_if(hoisted_,
                                      [&](const auto& entry) { return ir::same_form(*entry.second, *expr); });
    if (known == hoisted_.end())
      known = hoisted_.emplace(ir::add_variable(host_, "", expr->type), expr).first;
    return ir::read(host_, known->first);
  }

  ir::Kernel& host_;
  Block& statements_;
  const std::map<VariableId, int> assignments_;
  std::map<VariableId, ExprPtr> hoisted_;
};

}  // namespace

bool parses_number(const Stmt& stmt) { return any_node(stmt, is_parse); }

std::map<VariableId, ExprPtr> hoist_parsed_numbers(ir::Kernel& host, Block& statements,
                                                   const std::vector<VariableId>& results) {
  if (!find_stmt(statements, parses_number)) return {};
  ParseHoister hoister(host, statements);
  hoister.forward(results);
  return std::move(hoister).hoist();
}

}  // namespace percuda::parallel
