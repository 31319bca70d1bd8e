#include "src/lower/parameters.hpp"

#include <algorithm>

#include "src/lower/shapes.hpp"

namespace percuda {
namespace {

bool takes_rest(const std::string& name, Span span, bool allows_rest) {
  if (name.starts_with('$')) return false;
  if (!allows_rest) {
    not_supported(span, "a grid kernel's parameter that takes the rest of the arguments",
                  "pass a reference to the array");
  }
  return true;
}

class ParameterFinder {
 public:
  explicit ParameterFinder(bool allows_rest) : allows_rest_(allows_rest) {}

  std::vector<KernelParameter> find(const ast::Block& body) && {
    for (const ast::Stmt& stmt : body.statements) {
      const auto* plain = stmt.as<ast::ExprStmt>();
      if (!plain) continue;
      const auto* assignment = plain->expr->as<ast::Assignment>();
      const auto* declaration = assignment ? assignment->target->as<ast::Declaration>() : nullptr;
      if (declaration) {
        take(declaration->targets, *assignment->value);
      } else {
        take_one(nullptr, *plain->expr, false);
      }
    }
    return std::move(parameters_);
  }

 private:
  void take(const std::vector<ast::ExprPtr>& targets, const ast::Expr& value) {
    const auto* list = value.as<ast::List>();
    if (list && list->items.size() == 1) {
      take(targets, *list->items[0]);
    } else if (core::is_argument_array(value)) {
      for (std::size_t at = 0; at < targets.size(); ++at) name(shifted_ + at, targets[at].get(), false);
    } else if (list) {
      for (std::size_t at = 0; at < std::min(targets.size(), list->items.size()); ++at) {
        take_one(targets[at].get(), *list->items[at], false);
      }
    } else if (!targets.empty()) {
      take_one(targets[0].get(), value, false);
    }
  }

  void take_one(const ast::Expr* target, const ast::Expr& value, bool optional) {
    if (const auto* call = value.as<ast::Call>(); call && call->name == "shift") {
      if (call->arguments.empty() || core::is_argument_array(*call->arguments[0])) {
        name(shifted_++, target, optional);
      }
    } else if (const auto* element = value.as<ast::Element>();
               element && core::is_argument_array(*element->array)) {
      const auto* index = element->index->as<ast::NumberLiteral>();
      if (index && index->value.as_double() < most_parameters) {
        name(shifted_ + static_cast<std::size_t>(index->value.as_double()), target, optional);
      }
    } else if (const auto* binary = value.as<ast::Binary>()) {
      const bool has_default = binary->op == ast::BinaryOp::Or || binary->op == ast::BinaryOp::DefinedOr;
      take_one(target, *binary->left, has_default);
    }
  }

  void name(std::size_t position, const ast::Expr* target, bool optional) {
    const auto* variable = target ? target->as<ast::Variable>() : nullptr;
    if (variable && takes_rest(variable->name, target->span, allows_rest_)) return;
    if (position >= parameters_.size()) parameters_.resize(position + 1);
    if (variable) parameters_[position] = {variable->name, target->span, optional};
  }

  static constexpr double most_parameters = 256;
  bool allows_rest_;
  std::vector<KernelParameter> parameters_;
  std::size_t shifted_ = 0;
};

}  // namespace

std::vector<KernelParameter> find_parameters(const ast::Sub& kernel, bool allows_rest) {
  if (!kernel.signature) return ParameterFinder(allows_rest).find(kernel.body);
  std::vector<KernelParameter> parameters;
  for (const ast::Parameter& parameter : *kernel.signature) {
    if (takes_rest(parameter.name, parameter.span, allows_rest)) break;
    parameters.push_back({parameter.name, parameter.span, parameter.default_value != nullptr});
  }
  return parameters;
}

}  // namespace percuda
