#include "src/parallel/inline_calls.hpp"

#include <fmt/core.h>

#include "src/analysis/uses.hpp"
#include "src/ir/extract.hpp"
#include "src/parallel/call_loop.hpp"

namespace percuda::parallel {
namespace {

constexpr int most_inlined_nodes = 20'000;

class Inliner {
 public:
  Inliner(ir::Kernel& whole, const Block& statements)
      : whole_(whole), next_label_(ir::first_free_label(statements)) {
    for (const ir::LabelId label : ir::labels_left_by(statements))
      next_label_ = std::max(next_label_, static_cast<std::uint32_t>(label) + 1);
  }

  // All the calls but those of `kept`.
  void expand(Block& block, const std::set<std::size_t>& kept = {}) {
    ir::rewrite_statements(block, [&](Stmt stmt, Block& out) {
      const auto* call = stmt.as<ir::Call>();
      if (!call || kept.contains(call->sub)) return out.push_back(std::move(stmt));
      if (nodes_ > most_inlined_nodes) return void(too_long = whole_.subs[call->sub].name);
      ir::append(out, code_for(*call, stmt.span));
    });
  }

  std::optional<std::string> too_long;  // The sub that it gave up at.
  std::vector<CallStack> stacks;

 private:
  std::set<std::size_t> reached_from(std::size_t sub) const {
    std::set<std::size_t> reached;
    for (std::vector pending{sub}; !pending.empty();) {
      const Block& body = whole_.subs[pending.back()].body;
      pending.pop_back();
      ir::for_each_stmt(body, [&](const Stmt& stmt) {
        if (const auto* call = stmt.as<ir::Call>(); call && reached.insert(call->sub).second)
          pending.push_back(call->sub);
      });
    }
    return reached;
  }

  Block code_for(const ir::Call& call, Span span) {
    std::set<std::size_t> cycle = reached_from(call.sub);
    std::erase_if(cycle, [&](std::size_t sub) { return !reached_from(sub).contains(call.sub); });
    if (!cycle.empty()) {
      std::map<std::size_t, SubCopy> subs;
      for (const std::size_t sub : cycle) subs[sub] = copy_of(sub, cycle);
      CallLoop loop = loop_for(whole_, std::move(subs), call, span, next_label_);
      stacks.push_back(std::move(loop.stack));
      return std::move(loop.code);
    }
    SubCopy sub = copy_of(call.sub, {});
    Block code;
    for (const auto& [position, parameter] : sub.parameters)
      code.push_back(assign(parameter, call.arguments[position], span));
    ir::append(code, std::move(sub.body));
    for (std::size_t at = 0; at < call.results.size(); ++at)
      code.push_back(assign(call.results[at], ir::read(whole_, sub.results[at]), span));
    return code;
  }

  SubCopy copy_of(std::size_t number, const std::set<std::size_t>& kept) {
    const ir::Kernel& sub = whole_.subs[number];
    ir::VariableSet own = ir::variables_set_in(sub.body);
    for (const ir::Input& input : sub.inputs) own.insert(input.variable);
    ir::Renaming copies;
    for (const VariableId variable : own) {
      copies[variable] = static_cast<VariableId>(whole_.variables.size());
      whole_.variables.push_back(sub[variable]);
    }
    SubCopy copy{sub.body};
    ir::rename_variables(copy.body, copies);
    for (const ir::Input& input : sub.inputs) copy.parameters[input.position] = copies.at(input.variable);
    for (const ir::Type& type : sub.results) copy.results.push_back(ir::add_variable(whole_, "", type));
    const std::uint32_t first_label =
        std::exchange(next_label_, next_label_ + ir::first_free_label(sub.body));
    const auto renumber = [&](ir::LabelId& label) {
      label = static_cast<ir::LabelId>(first_label + ir::index_of(label));
    };
    ir::rewrite_statements(copy.body, [&](Stmt stmt, Block& out) {
      if (auto* region = stmt.as<ir::Region>()) renumber(region->label);
      if (auto* leave = stmt.as<ir::Leave>()) renumber(leave->label);
      const auto* yield = stmt.as<ir::Yield>();
      if (!yield) return out.push_back(std::move(stmt));
      for (std::size_t at = 0; at < copy.results.size(); ++at)
        out.push_back(assign(copy.results[at], yield->values[at], stmt.span));
    });
    nodes_ += ir::count_nodes(copy.body);
    expand(copy.body, kept);
    return copy;
  }

  ir::Kernel& whole_;
  std::uint32_t next_label_;
  int nodes_ = 0;
};

}  // namespace

OrRefusal<std::vector<CallStack>> inline_calls(ir::Kernel& whole, Block& statements) {
  Inliner inliner(whole, statements);
  inliner.expand(statements);
  if (!inliner.too_long) return std::move(inliner.stacks);
  return Refusal{fmt::format("it calls {}, which calls itself, in too many places", *inliner.too_long)};
}

}  // namespace percuda::parallel
