#include "runtime/offload/compiled_offloads.hpp"

#include <algorithm>
#include <cstdlib>

#include "src/parallel/outline.hpp"

namespace percuda::offload {

bool is_eager() {
  const char* const value = std::getenv("PERCUDA_ALWAYS_PARALLEL");
  return value && std::string_view(value) == "1";
}

CompiledOffload::CompiledOffload(parallel::Offload plan, const Signature& signature)
    : plan_(std::move(plan)) {
  for (const parallel::Part& part : plan_.parts) {
    parts_.emplace_back(signature, part.kernel);
    parts_.emplace_back(signature, parallel::with_wide_indices(part.kernel));
  }
}

CompiledOffloads::CompiledOffloads(const ir::Kernel& kernel, const Signature& signature)
    : is_eager(offload::is_eager()) {
  parallel::Parallelised made = parallel::parallelise(kernel, is_eager);
  host = std::move(made.host);
  for (parallel::Offload& plan : made.offloads) {
    most_places = std::max({most_places, plan.operands, plan.results});
    offloads.emplace_back(std::move(plan), signature);
  }
}

}  // namespace percuda::offload
