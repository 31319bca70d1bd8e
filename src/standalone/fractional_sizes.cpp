#include "src/standalone/fractional_sizes.hpp"

#include <fmt/core.h>

#include <cmath>
#include <map>
#include <set>

#include "src/ir/types.hpp"
#include "src/ir/walk.hpp"
#include "src/standalone/spelling.hpp"
#include "src/support/text.hpp"

namespace percuda::standalone {
namespace {

bool is_converted_integer(const ir::Expr& expr) {
  return expr.is(ir::Op::Convert) && ir::is_integer(expr.operands[0]->type);
}

class SizeFinder {
 public:
  explicit SizeFinder(const ir::Kernel& kernel) {
    for (const ir::Input& input : kernel.inputs) {
      if (input.from == ir::Input::From::Argument && ir::is_fraction(kernel[input.variable].type))
        origins_[input.variable] = input.position;
    }
    ir::for_each_stmt(kernel.body, [&](const ir::Stmt& stmt) { visit(stmt); });
  }

  std::set<std::size_t> positions() && { return std::move(found_); }

 private:
  // The parameter that the expression is, give or take whole numbers.
  std::optional<std::size_t> origin_of(const ir::Expr& expr) const {
    if (const auto* read = expr.as<ir::Read>(); read && origins_.contains(read->variable))
      return origins_.at(read->variable);
    if (!expr.is(ir::Op::Add) && !expr.is(ir::Op::Subtract)) return std::nullopt;
    const auto* known = expr.operands[1]->as<ir::Constant>();
    const bool is_whole = known ? std::trunc(known->value.as_double()) == known->value.as_double()
                                : is_converted_integer(*expr.operands[1]);
    return is_whole ? origin_of(*expr.operands[0]) : std::nullopt;
  }

  void note(const ir::Expr& size) {
    if (const std::optional<std::size_t> position = origin_of(size)) found_.insert(*position);
  }

  void visit(const ir::Stmt& stmt) {
    ir::for_each_node(stmt, [&](const ir::ExprPtr& expr) {
      if (expr->is(ir::Op::Convert) && ir::is_integer(expr->type)) note(*expr->operands[0]);
    });
    if (const auto* copy = stmt.as<ir::Assign>()) {
      if (const std::optional<std::size_t> position = origin_of(*copy->value))
        origins_[copy->variable] = *position;
    }
    const auto* loop = stmt.as<ir::Loop>();
    if (!loop || loop->body.empty() || !loop->body.front().as<ir::If>()) return;
    const ir::Expr& test = *loop->body.front().as<ir::If>()->condition;
    if ((test.is(ir::Op::Less) || test.is(ir::Op::LessEqual)) && is_converted_integer(*test.operands[0]))
      note(*test.operands[1]);
  }

  std::map<ir::VariableId, std::size_t> origins_;
  std::set<std::size_t> found_;
};

}  // namespace

void warn_of_fractional_sizes(const Subject& subject, std::vector<std::string>& warnings) {
  std::vector<std::string> names;
  std::vector<std::string> types;
  Span first;
  for (const std::size_t position : SizeFinder(subject.kernel).positions()) {
    const Parameter& parameter = subject.program.parameters()[position];
    if (parameter.declared_type) continue;
    if (names.empty()) first = parameter.span;
    names.push_back("$" + parameter.name);
    types.push_back(parameter.name + ":i");
  }
  if (names.empty()) return;
  warnings.push_back(
      fmt::format("{}warning: a double is slow as a size or a subscript; if {} will be whole, add {}",
                  place_of(first), joined(names, " and "), joined(types, " ")));
}

}  // namespace percuda::standalone
