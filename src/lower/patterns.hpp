#pragma once

#include <functional>
#include <optional>
#include <string>

#include "src/lower/context.hpp"

namespace percuda::core {

// Lowers regular expressions, which the host runs. The groups of the last match are an array in a lexical of
// their own, since perl scopes `$1` by blocks too.
class Patterns {
 public:
  // The matches that a `while` loop goes through.
  struct Search {
    ExprPtr subject;
    ExprPtr text;
    ExprPtr pieces;
    VariableId place;
  };

  explicit Patterns(Lowering& all);

  // Nothing unless the call is one of those in syntax/pattern_calls.hpp.
  std::optional<Pieces> function(const std::string& name, const ast::Call& call, Span span, Context context);
  // Emits a statement, with a scope for the groups of its matches.
  void in_statement(const ast::Stmt& stmt, const std::function<void()>& build);
  // Nothing unless the loop's condition is a match with `g`. Each `next_match` then stands for that.
  std::optional<Search> start_search(const ast::While& loop);
  ExprPtr next_match(const Search& search);

 private:
  Pieces ask(const std::string& helper, const ExprPtr& text, const ast::Call& call, Span span);
  void set_groups(const std::function<ExprPtr()>& groups, Span span);
  ExprPtr groups_at(const ExprPtr& pieces, const ExprPtr& place);
  ExprPtr group(const ast::Call& call, Span span);
  Pieces match(const ast::Call& call, Span span, Context context);
  ExprPtr substitute(const ast::Call& call, Span span);
  Pieces split(const ast::Call& call, Span span, Context context);

  Builder& builder_;
  Frames& frames_;
  ExpressionLowering& expressions_;
  Containers& containers_;
  AssignmentLowering& assignments_;
  Iteration& iteration_;
  NewStrings& new_strings_;
  HostCalls& host_calls_;
};

}  // namespace percuda::core
