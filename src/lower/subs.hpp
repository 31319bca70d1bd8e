#pragma once

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "src/lower/aliases.hpp"
#include "src/lower/context.hpp"

namespace percuda::core {

// Lowers helpers and closures. One is inlined unless it calls itself.
class SubLowering {
 public:
  explicit SubLowering(Lowering& all);

  ExprPtr closure(Callee callee, Span span);
  ExprPtr closure_over_here(const ast::Sub* sub, const ast::Block* block, Span span, bool compares = false);
  ExprPtr sub_reference(const std::string& name, Span span);
  Pieces code_call(const ast::CodeCall& call, Span span, Context context);
  Pieces call_sub(const Callee& callee, const ast::Call& call, Span span, Context context);
  Pieces run(const Callee& callee, Pieces arguments, Span span, Context context);
  // The same for one of many arms that may never run. A long sub is then not inlined.
  Pieces run_in_arm(const NamedSub& sub, const Pieces& arguments, Span span, Context context);
  Pieces emit_call(Call call, Span span, Context context);
  // Adds an empty sub to the kernel, which no call by name can find.
  void add_dispatcher(Span span);

  const Callee& callee_of(std::size_t closure) const { return closures_[closure]; }
  std::size_t next_closure() const { return closures_.size(); }

 private:
  // What a sub that is not inlined was lowered for.
  struct SubKey {
    Span callee;
    std::optional<std::size_t> closure;
    Context context;
    std::vector<std::optional<std::size_t>> arguments;  // The closure in each, if there is one.
    bool has_rest;
    bool is_caught;
    std::vector<Passing> passing;  // Of each argument.
    bool operator==(const SubKey&) const = default;
  };

  Block enter(const Callee& callee, const Values& leading, const ExprPtr& rest, Span span, Result& result,
              bool is_inlined);
  Pieces call_own_body(const Callee& callee, const Values& leading, const ExprPtr& rest, Span span,
                       Context context);
  Passing passing_of(const Callee& callee, const ExprPtr& argument) const;
  ExprPtr lasting_alias(const ExprPtr& argument);
  bool is_very_element(const ExprPtr& argument) const;
  std::size_t own_body(const Callee& callee, const SubKey& key, Span span);

  const std::optional<HostOffer>& offer_;
  Hindsight& hindsight_;
  Kernel& kernel_;
  Builder& builder_;
  Frames& frames_;
  Variables& variables_;
  StatementLowering& statements_;
  Results& results_;
  ExpressionLowering& expressions_;
  Containers& containers_;
  ListLowering& lists_;
  MissingElements& missing_;
  MoveGuards& moves_;
  PieceLists& piece_lists_;
  ClosureValues& closure_values_;
  Exceptions& exceptions_;
  ArgumentLowering& arguments_;

  std::deque<Callee> closures_;
  std::vector<SubKey> sub_keys_;  // By the kernel's sub.
};

}  // namespace percuda::core
