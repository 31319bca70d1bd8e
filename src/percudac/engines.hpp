#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "src/driver/options.hpp"
#include "src/support/diagnostic.hpp"

namespace percuda::cli {

// The fastest first.
inline constexpr std::array<Engine, 5> all_engines{Engine::Gpu, Engine::OpenCl, Engine::Cpu, Engine::Interp,
                                                   Engine::Perl};

// Why the engine cannot run here and how to get it, or nothing if it can.
std::optional<Diagnostic> obstacle_to(Engine engine);

struct LeftOut {
  Engine engine;
  std::string reason;
};

struct EngineChoice {
  std::vector<Engine> engines;
  std::vector<LeftOut> left_out;
};

// The engines that were named, each of which must be able to run. If none was, all that can.
EngineChoice choose_engines(const std::vector<Engine>& named,
                            const std::optional<Diagnostic>& why_not_perl = {});

// A line for each.
std::string left_out_text(const std::vector<LeftOut>& left_out);

}  // namespace percuda::cli
