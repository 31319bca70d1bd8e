#include "runtime/runner/specialisations.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace percuda::runtime {

Specialisation& Specialisations::find_or_make(Binding& binding) {
  const std::scoped_lock lock(mutex_);
  while (true) {
    const Signature& signature = binding.signature();
    if (const auto wider = std::ranges::find(wider_, signature, &std::pair<Signature, Widening>::first);
        wider != wider_.end()) {
      binding.widen(wider->second);
      continue;
    }
    for (Specialisation& known : made_) {
      if (known.signature() == signature) return known;
    }
    const auto need = std::ranges::find(needs_, signature, &std::pair<Signature, NeedsLists>::first);
    if (need != needs_.end()) {
      binding.use_lists_for(need->second.arguments);
      continue;
    }
    require_room();
    Specialised typed = program_.specialise(signature);
    if (auto* kernel = std::get_if<ir::Kernel>(&typed))
      return made_.emplace_back(signature, std::move(*kernel));
    needs_.emplace_back(signature, std::get<NeedsLists>(typed));
  }
}

bool Specialisations::widen(const Signature& signature, const Diagnostic& error) {
  Widening widening = signature.widening;
  if (!widening.learn_from(error)) return false;
  const std::scoped_lock lock(mutex_);
  if (std::ranges::count(wider_, signature, &std::pair<Signature, Widening>::first) == 0)
    wider_.emplace_back(signature, std::move(widening));
  return true;
}

void Specialisations::require_room() const {
  if (made_.size() == limit_) {
    not_supported(program_.core().span, fmt::format("calls with over {} different mixes of types", limit_),
                  "declare the parameters' types with the `argument` option");
  }
}

}  // namespace percuda::runtime
