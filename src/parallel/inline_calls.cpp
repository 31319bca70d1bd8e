#include "src/parallel/inline_calls.hpp"

#include <fmt/core.h>

#include "src/analysis/uses.hpp"
#include "src/ir/extract.hpp"
#include "src/parallel/shorthand.hpp"
#include "src/passes/forward_values.hpp"
#include "src/passes/prune.hpp"

namespace percuda::parallel {
namespace {

constexpr int most_inlined_nodes = 20'000;

template <class Statements, class Visit>
void for_each_label(Statements& block, const Visit& visit) {
  ir::for_each_stmt(block, [&](auto& stmt) {
    if (auto* region = stmt.template as<ir::Region>()) visit(region->label);
    if (auto* leave = stmt.template as<ir::Leave>()) visit(leave->label);
  });
}

class Inliner {
 public:
  Inliner(ir::Kernel& whole, const Block& statements) : whole_(whole) {
    for_each_label(statements,
                   [&](ir::LabelId label) { next_label_ = std::max(next_label_, ir::index_of(label) + 1); });
    for (ir::Kernel& sub : whole.subs) {
      ir::prune(sub);
      ir::forward_values(sub);
    }
  }

  void expand(Block& block, int depth) {
    ir::rewrite_statements(block, [&](Stmt stmt, Block& out) {
      const auto* call = stmt.as<ir::Call>();
      if (!call) return out.push_back(std::move(stmt));
      if (depth > 0 && nodes_ > most_inlined_nodes) too_long = whole_.subs[call->sub].name;
      if (depth == 0 || too_long) return cut_off(*call, stmt.span, out);
      Block body = body_for(*call, stmt.span);
      nodes_ += ir::count_nodes(body);
      expand(body, depth - 1);
      ir::append(out, std::move(body));
    });
  }

  std::optional<std::string> too_long;  // The sub that it gave up at.

 private:
  void cut_off(const ir::Call& call, Span span, Block& out) const {
    out.push_back(guess_that(ir::boolean(false), Guess::RecursionIsShallow, span));
    for (const VariableId result : call.results)
      out.push_back(assign(result, blank_of(whole_[result].type), span));
  }

  Block body_for(const ir::Call& call, Span span) {
    const ir::Kernel& sub = whole_.subs[call.sub];
    ir::VariableSet own = ir::variables_set_in(sub.body);
    for (const ir::Input& input : sub.inputs) own.insert(input.variable);
    ir::Renaming copies;
    for (const VariableId variable : own) {
      copies[variable] = static_cast<VariableId>(whole_.variables.size());
      whole_.variables.push_back(sub[variable]);
    }
    Block body = sub.body;
    ir::rename_variables(body, copies);
    const std::size_t first_label = next_label_;
    for_each_label(body, [&](ir::LabelId& label) {
      label = static_cast<ir::LabelId>(first_label + ir::index_of(label));
      next_label_ = std::max(next_label_, ir::index_of(label) + 1);
    });
    ir::rewrite_statements(body, [&](Stmt stmt, Block& out) {
      const auto* yield = stmt.as<ir::Yield>();
      if (!yield) return out.push_back(std::move(stmt));
      for (std::size_t at = 0; at < call.results.size(); ++at)
        out.push_back(assign(call.results[at], yield->values[at], stmt.span));
    });

    Block code;
    for (const ir::Input& input : sub.inputs)
      code.push_back(assign(copies.at(input.variable), call.arguments[input.position], span));
    ir::append(code, std::move(body));
    return code;
  }

  ir::Kernel& whole_;
  std::size_t next_label_ = 0;
  int nodes_ = 0;
};

}  // namespace

std::optional<Refusal> inline_calls(ir::Kernel& whole, Block& statements, int depth) {
  Inliner inliner(whole, statements);
  inliner.expand(statements, depth);
  if (!inliner.too_long) return std::nullopt;
  return Refusal{fmt::format("it calls {}, which calls itself in too many places", *inliner.too_long)};
}

}  // namespace percuda::parallel
