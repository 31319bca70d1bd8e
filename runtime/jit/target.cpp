// The sizes here only tune the generated code: LLVM splits a vector that is too wide for the target.

#include "runtime/jit/target.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <string_view>

#include "runtime/jit/jit.hpp"

namespace percuda::jit {

std::string chosen_cpu() {
  const char* const name = std::getenv("PERCUDA_CPU");
  return name && std::string_view(name) != "native" ? name : "";
}

#ifdef __x86_64__

int vector_bytes() {
  constexpr std::array with_avx512{"x86-64-v4",  "skylake-avx512", "cascadelake",    "cooperlake",
                                   "cannonlake", "icelake-client", "icelake-server", "tigerlake",
                                   "rocketlake", "sapphirerapids", "emeraldrapids",  "graniterapids",
                                   "znver4"};
  constexpr std::array with_avx{"x86-64-v3", "sandybridge", "ivybridge",  "haswell", "broadwell", "skylake",
                                "alderlake", "raptorlake",  "meteorlake", "znver1",  "znver2",    "znver3"};
  const std::string cpu = chosen_cpu();
  const auto is_among = [&](const auto& names) { return std::ranges::count(names, cpu) > 0; };
  if (cpu.empty() ? __builtin_cpu_supports("avx512f") : is_among(with_avx512)) return 64;
  if (cpu.empty() ? __builtin_cpu_supports("avx") : is_among(with_avx)) return 32;
  return 16;
}

int vector_registers() { return vector_bytes() == 64 ? 32 : 16; }

#else  // NEON, and the like on other processors.

int vector_bytes() { return 16; }
int vector_registers() { return 32; }

#endif

}  // namespace percuda::jit
