#include "src/core/captures.hpp"

#include <set>

#include "src/core/fold.hpp"

namespace percuda::core {
namespace {

struct Captures {
  std::set<VariableId> used;
  std::set<VariableId> assigned;
  bool operator==(const Captures&) const = default;
};

Captures captures_of(const Kernel& kernel, std::size_t sub, const Owners& owners,
                     const std::vector<Captures>& known) {
  Captures found;
  const auto note = [&](VariableId variable, bool is_assigned) {
    if (owners[static_cast<std::size_t>(variable)] == sub) return;
    found.used.insert(variable);
    if (is_assigned) found.assigned.insert(variable);
  };
  for_each_stmt(kernel.subs[sub].body, [&](const Stmt& stmt) {
    for_each_node(stmt, [&](const Expr& expr) {
      if (const auto* read = expr.as<Read>()) note(read->variable, false);
    });
    for (const VariableId set : variables_set_by(stmt)) note(set, true);
    if (const auto* call = stmt.as<Call>()) {
      for (const VariableId used : known[call->sub].used)
        note(used, known[call->sub].assigned.contains(used));
    }
  });
  return found;
}

void extend_calls(Block& block, const std::vector<Captures>& captures) {
  for (Stmt& stmt : block) {
    for (Block* inner : blocks_in(stmt)) extend_calls(*inner, captures);
    auto* call = std::get_if<Call>(&stmt.node);
    if (!call) continue;
    const Captures& wanted = captures[call->sub];
    for (const VariableId used : wanted.used) call->arguments.push_back(make(stmt.span, Read{used}));
    call->results.insert(call->results.end(), wanted.assigned.begin(), wanted.assigned.end());
  }
}

}  // namespace

void pass_captures(Kernel& kernel, const Owners& owners) {
  std::vector<Captures> captures(kernel.subs.size());
  for (std::vector<Captures> before; before != captures;) {
    before = captures;
    for (std::size_t sub = 0; sub < captures.size(); ++sub) {
      captures[sub] = captures_of(kernel, sub, owners, captures);
    }
  }
  extend_calls(kernel.body, captures);
  for (std::size_t at = 0; at < captures.size(); ++at) {
    Sub& sub = kernel.subs[at];
    extend_calls(sub.body, captures);
    sub.parameters.insert(sub.parameters.end(), captures[at].used.begin(), captures[at].used.end());
    sub.results.insert(sub.results.end(), captures[at].assigned.begin(), captures[at].assigned.end());
  }
}

}  // namespace percuda::core
