#pragma once

// Small tools for reading and rewriting Core Perl.

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "src/core/core.hpp"

namespace percuda::loops {

using core::Block;
using core::Expr;
using core::ExprPtr;
using core::Form;
using core::LabelId;
using core::Operator;
using core::Stmt;
using core::VariableId;
using Variables = std::set<VariableId>;

ExprPtr read(VariableId variable);
ExprPtr integer(Int128 value);
ExprPtr apply(Operator op, std::vector<ExprPtr> operands, bool use_integer = false);
// These two leave out an operand that changes nothing.
ExprPtr plus(const ExprPtr& left, const ExprPtr& right);
ExprPtr times(const ExprPtr& left, const ExprPtr& right);
ExprPtr element(const ExprPtr& array, const ExprPtr& index);
Stmt assign(VariableId variable, ExprPtr value, Span span);
Stmt step_up(VariableId cursor, Span span);
// Into the one element of an array.
Stmt store_in_slot(VariableId slot, ExprPtr value, Span span);
Stmt when(const ExprPtr& condition, Block then, Span span);
// Ends a grid that has met something which only the serial loop does as perl does.
Stmt give_up(Span span);
Stmt give_up_unless(const ExprPtr& is_safe, Span span);

std::optional<VariableId> variable_of(const Expr& expr);
bool is_integer(const Expr& expr, Int128 value);
bool any_node(const Expr& expr, const std::function<bool(const Expr&)>& test);
bool mentions(const Expr& expr, VariableId variable);
bool mentions(const Expr& expr, const Variables& variables);
Variables variables_in(const Expr& expr);

bool is_loop(const Stmt& stmt);
// Whether the statement itself sets the variable.
bool sets(const Stmt& stmt, VariableId variable);
// `@v = @other`.
bool replaces_all(const core::Edit& edit);
bool any_stmt(const Block& block, const std::function<bool(const Stmt&)>& test);
Variables assigned_in(const Block& block);
Variables read_in(const Block& block);
// The regions around the block that it may leave.
std::set<LabelId> labels_left_by(const Block& block);

// A variable and the subscripts after it, if the expression is no more than that.
struct Path {
  VariableId root;
  std::vector<ExprPtr> subscripts;
};
std::optional<Path> path_of(const Expr& expr);

// Gives what replaces a node, or null to look inside it.
using Replacement = std::function<ExprPtr(const ExprPtr&)>;
ExprPtr replaced(const ExprPtr& expr, const Replacement& replacement);
ExprPtr substituted(const ExprPtr& expr, VariableId variable, const ExprPtr& value);
void rename(Block& block, const std::map<VariableId, VariableId>& names);
void replace_expressions(Block& block, const Replacement& replacement);
// Replaces each statement, after those inside it, with what `rewrite` appends.
void rewrite_statements(Block& block, const std::function<void(Stmt, Block&)>& rewrite);
void append(Block& block, Block more);

// Names and numbers what is added to a kernel.
class Names {
 public:
  explicit Names(core::Kernel& kernel);

  VariableId declare(std::string name = {});
  LabelId label() { return static_cast<LabelId>(next_label_++); }
  // False for a temporary.
  bool has_name(VariableId variable) const { return !kernel_[variable].name.empty(); }
  // For a message.
  std::string of(VariableId variable) const;
  std::string of_array(const Expr& array) const;
  const core::Kernel& kernel() const { return kernel_; }

 private:
  core::Kernel& kernel_;
  std::uint32_t next_label_ = 0;
};

// The text of a span if it is short, else `otherwise`.
std::string quoted(Span span, const std::string& otherwise);

// Thrown where a loop turns out not to be safe, or not to be of a kind that a grid can run.
struct StaysSerial {
  std::string reason;
};

}  // namespace percuda::loops
