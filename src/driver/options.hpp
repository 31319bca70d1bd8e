#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "src/support/memory_kind.hpp"
#include "src/support/precision.hpp"
#include "src/support/source.hpp"
#include "src/support/storage.hpp"

namespace percuda {

enum class Engine { Auto, Gpu, Cpu, Interp, Perl, OpenCl };

inline bool runs_on_device(Engine engine) { return engine == Engine::Gpu || engine == Engine::OpenCl; }

std::string_view name_of(Engine engine);
std::optional<Engine> engine_from_name(std::string_view name);

// What a kernel's author, or its caller over the author's head, says about how to run it.
struct Settings {
  std::optional<Engine> engine;
  std::optional<Precision> precision;
  std::optional<bool> fast;
  std::optional<bool> parallel;
  std::optional<double> timeout_seconds;
  std::optional<int> device;
  std::optional<bool> tune;
  std::optional<bool> parallel_rand;

  // Whether a plain kernel draws from Philox, and so need not keep to perl's sequence.
  bool has_parallel_rand() const { return parallel_rand.value_or(fast.value_or(false)); }

  // These settings, with each one that `overrides` holds replaced.
  Settings overridden_by(const Settings& overrides) const;
};

// A parameter's name, without its sigil, where an option mentions it.
struct NameInOption {
  Span span;
  std::string name;
};

using GridExtent = std::variant<std::int64_t, NameInOption>;

struct DeclaredType {
  NameInOption parameter;
  Storage storage;
};

struct DeclaredMemory {
  NameInOption parameter;
  MemoryKind kind;
};

// The arguments of `:Kernel(...)`.
struct KernelOptions {
  Span span;
  std::vector<GridExtent> size;  // Empty for a plain kernel.
  std::optional<int> dim;
  std::vector<DeclaredType> argument;
  std::optional<std::vector<NameInOption>> retval;
  Settings settings;
  std::vector<int> block;
  std::vector<DeclaredMemory> memory;
};

}  // namespace percuda
