#pragma once

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "src/lower/aliases.hpp"
#include "src/lower/context.hpp"

namespace percuda::core {

// Lowers closures that are values: those that go into arrays and hashes, or into a variable that may hold
// another. Each is a record, and a call through one is a call of a dispatcher, which has an arm for each.
// The subs that the kernel's caller has passed are inlined at each such call instead.
class ClosureValues {
 public:
  explicit ClosureValues(Lowering& all);

  ExprPtr as_value(const ExprPtr& closure);
  Pieces call_value(const ExprPtr& code, Pieces arguments, Span span, Context context);
  // `body` is the kernel's.
  void finish_dispatchers(const Block& body);

 private:
  struct Capture {
    std::string name;
    Passing passing;
    bool operator==(const Capture&) const = default;
  };

  // The closures of one `sub` that are values. Their number is their place among these.
  struct ClosureValue {
    const ast::Sub* sub;
    Surroundings surroundings;
    bool is_inner;
    std::vector<Capture> captures;
    std::optional<VariableId> only_one;  // Holds it, if it captures nothing.
  };

  // The kernel's sub that runs any of those in this context.
  struct Dispatcher {
    Context context;
    bool is_caught;
    std::size_t sub;
    Span first_call;
    std::size_t arms = 0;
  };

  Pieces call_own_closure(const ExprPtr& code, const Pieces& arguments, Span span, Context context);
  Pieces call_function(const std::string& name, const Pieces& arguments, Span span, Context context);
  bool uses_closure_as_value(const Block& body) const;
  void add_arm(Dispatcher& dispatcher);

  const std::optional<HostOffer>& offer_;
  Names& names_;
  Hindsight& hindsight_;
  Kernel& kernel_;
  Builder& builder_;
  Frames& frames_;
  Variables& variables_;
  ExpressionLowering& expressions_;
  Containers& containers_;
  Results& results_;
  PieceLists& piece_lists_;
  CallLowering& calls_;
  SubLowering& subs_;
  Exceptions& exceptions_;

  std::deque<ClosureValue> closure_values_;
  std::deque<Dispatcher> dispatchers_;
  std::deque<ast::Call> function_calls_;  // Lowering knows some nodes by their addresses.
};

}  // namespace percuda::core
