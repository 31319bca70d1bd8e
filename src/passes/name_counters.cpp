#include "src/passes/name_counters.hpp"

#include <map>
#include <string>
#include <utility>

#include "src/ir/make.hpp"
#include "src/ir/walk.hpp"

namespace percuda::ir {

void name_counters(Kernel& kernel) {
  std::map<VariableId, ExprPtr> extents;
  for_each_stmt(kernel.body, [&](const Stmt& stmt) {
    if (const auto* loop = stmt.as<Parallel>()) {
      for (const Parallel::Axis& axis : loop->axes) extents[axis.counter] = axis.extent;
    }
    const auto* copy = stmt.as<Assign>();
    const auto* source = copy ? without_exact_conversions(copy->value)->as<Read>() : nullptr;
    if (!source || !extents.contains(source->variable)) return;
    const std::string& name = kernel[copy->variable].name;
    const std::string before = std::exchange(kernel[source->variable].name, name);
    const ExprPtr length = extents.extract(source->variable).mapped();
    const auto* extent = without_exact_conversions(length)->as<Read>();
    if (extent && kernel[extent->variable].name == before + "_extent")
      kernel[extent->variable].name = name + "_extent";
  });
}

}  // namespace percuda::ir
