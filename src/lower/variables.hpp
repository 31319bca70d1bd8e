#pragma once

#include <map>
#include <optional>
#include <string>

#include "src/lower/context.hpp"

namespace percuda::core {

// What the name of a variable means: a lexical, or something outside the sub.
class Variables {
 public:
  explicit Variables(Lowering& all);

  ExprPtr variable(const std::string& name, Span span);
  Meaning look_up(const std::string& name, Span span);
  ExprPtr outer_variable(const std::string& name, Span span, bool is_global = false);
  ExprPtr host_variable(std::size_t id, const std::string& name, Span span);
  const Values& define(const Definition& definition, const std::string& name);
  VariableId declare_for_call(const std::string& name, const ExprPtr& value);

 private:
  ExprPtr meaning_of(const std::string& name, Span span);
  Builder::Mutability mutability_of_outer(const std::string& name) const;
  Values initial_values(const Definition& definition, const std::string& name);

  Names& names_;
  Kernel& kernel_;
  Builder& builder_;
  Frames& frames_;
  ExpressionLowering& expressions_;
  Containers& containers_;
  ListAssignmentLowering& list_assignments_;
  ListLowering& lists_;
  PieceLists& piece_lists_;
  Exceptions& exceptions_;

  std::map<const Definition*, std::optional<Values>> definitions_;
};

}  // namespace percuda::core
