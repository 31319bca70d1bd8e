#include "src/driver/options.hpp"

#include <array>

namespace percuda {
namespace {

constexpr std::array<std::string_view, 6> engine_names{"auto", "gpu", "cpu", "interp", "perl", "opencl"};

}  // namespace

std::string_view name_of(Engine engine) { return engine_names.at(static_cast<std::size_t>(engine)); }

std::optional<Engine> engine_from_name(std::string_view name) {
  for (std::size_t at = 0; at < engine_names.size(); ++at) {
    if (engine_names.at(at) == name) return static_cast<Engine>(at);
  }
  return std::nullopt;
}

Settings Settings::overridden_by(const Settings& overrides) const {
  const auto either = [](const auto& preferred, const auto& fallback) {
    return preferred ? preferred : fallback;
  };
  return {either(overrides.engine, engine),
          either(overrides.precision, precision),
          either(overrides.fast, fast),
          either(overrides.parallel, parallel),
          either(overrides.timeout_seconds, timeout_seconds),
          either(overrides.device, device),
          either(overrides.tune, tune),
          either(overrides.parallel_rand, parallel_rand)};
}

}  // namespace percuda
