// The sizes here only tune the generated code: LLVM splits a vector that is too wide for the target.

#include "runtime/jit/target.hpp"

#ifdef __x86_64__
#include <cpuid.h>
#else
#include <sys/auxv.h>

#include <fstream>
#endif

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

// The processor is asked, and not /proc/cpuinfo, which does not show what an emulator such as Valgrind hides.
std::string host_fingerprint() {
  struct Query {
    unsigned leaf;
    unsigned subleaf;
    std::string_view registers;  // Those that name the model and its features, and are the same on each core.
  };
  std::string text;
  for (const Query& query : {Query{0, 0, "bcd"},
                             {1, 0, "acd"},
                             {7, 0, "bcd"},
                             {7, 1, "ad"},
                             {0xd, 1, "a"},
                             {0x8000'0001, 0, "cd"},
                             {0x8000'0008, 0, "b"}}) {
    std::array<unsigned, 4> words{};
    auto& [eax, ebx, ecx, edx] = words;
    __get_cpuid_count(query.leaf, query.subleaf, &eax, &ebx, &ecx, &edx);
    for (const char name : query.registers) text += std::to_string(words.at(name - 'a')) + ' ';
  }
  // These also say whether the kernel saves the wide registers.
  return text + (__builtin_cpu_supports("avx512f") ? "avx512" : __builtin_cpu_supports("avx") ? "avx" : "");
}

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

std::string host_fingerprint() {
  std::string model;
  std::ifstream("/sys/devices/system/cpu/cpu0/regs/identification/midr_el1") >> model;
  return model + ' ' + std::to_string(getauxval(AT_HWCAP)) + ' ' + std::to_string(getauxval(AT_HWCAP2));
}

int vector_bytes() { return 16; }
int vector_registers() { return 32; }

#endif

}  // namespace percuda::jit
