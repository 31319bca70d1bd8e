#include "src/parallel/temporaries.hpp"

#include "src/analysis/liveness.hpp"
#include "src/parallel/shorthand.hpp"

namespace percuda::parallel {
namespace {

class TemporaryDefiner {
 public:
  TemporaryDefiner(const ir::Kernel& kernel, ir::VariableSet unset)
      : kernel_(kernel), assignments_(count_assignments(kernel.body)), unset_(std::move(unset)) {}

  Block defined(const Block& block, bool repeats) {
    Block out;
    for (const Stmt& stmt : block) {
      if (repeats && stmt.as<ir::If>()) define_before(stmt, out);
      const bool is_loop = stmt.as<ir::Loop>() || stmt.as<ir::For>();
      out.push_back(
          ir::with_blocks(stmt, [&](const Block& inner) { return defined(inner, repeats || is_loop); }));
    }
    return out;
  }

 private:
  void define_before(const Stmt& branch, Block& out) {
    for (const auto& [variable, count] : count_assignments({&branch, 1})) {
      if (count != assignments_.at(variable) || !unset_.contains(variable)) continue;
      const Block alone{branch};
      if (ir::Liveness(alone).at_start_of(alone).contains(variable)) continue;
      unset_.erase(variable);
      out.push_back(assign(variable, blank_of(kernel_[variable].type), branch.span));
    }
  }

  const ir::Kernel& kernel_;
  const std::map<VariableId, int> assignments_;
  ir::VariableSet unset_;
};

void define_in(ir::Kernel& kernel, bool repeats) {
  ir::VariableSet unset = ir::Liveness(kernel.body).at_start_of(kernel.body);
  for (const ir::Input& input : kernel.inputs) unset.erase(input.variable);
  std::erase_if(unset, [&](VariableId id) {
    return !kernel[id].name.empty() || std::holds_alternative<ir::ArrayType>(kernel[id].type);
  });
  if (!unset.empty()) kernel.body = TemporaryDefiner(kernel, std::move(unset)).defined(kernel.body, repeats);
}

}  // namespace

// A sub may be inlined in a loop.
void define_conditional_temporaries(ir::Kernel& kernel) {
  define_in(kernel, false);
  for (ir::Kernel& sub : kernel.subs) define_in(sub, true);
}

}  // namespace percuda::parallel
