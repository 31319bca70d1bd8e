// A kernel as CUDA that needs nothing of PerCUDA: the GPU's kernels, and C functions that launch them.

#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "src/analysis/call_shape.hpp"
#include "src/driver/program.hpp"

namespace percuda::standalone {

// How each file starts.
inline constexpr std::string_view banner = "// Made by `percudac compile --standalone`";

// A kernel, typed for one signature.
struct Subject {
  const Program& program;
  const Signature& signature;
  const ir::Kernel& kernel;
  const ir::CallShape*
      typical;  // A call that the user gave, for whose like schedules are chosen too; or null.
};

struct Files {
  std::string header;   // For C and C++.
  std::string helpers;  // Those that the code uses.
  std::string code;     // The kernels, and then the host's side. It does not need the header.
  std::vector<std::string> warnings;

  std::string helpers_file() const;
  // It includes the helpers from the file of that name, or else holds them.
  std::string source_file(const std::optional<std::string>& name_of_helpers) const;
};

// Refuses a kernel that needs the runtime, such as one that prints.
Files make_files(const Subject& subject);

}  // namespace percuda::standalone
