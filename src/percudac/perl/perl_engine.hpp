#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "runtime/runner/runner.hpp"
#include "src/support/function_ref.hpp"
#include "src/support/source.hpp"

namespace percuda::cli {

struct PerlCall {
  bool timed = false;  // It may then run the kernel twice, to time it without the cost of the store rule.
  bool quiet = false;  // What the kernel prints is dropped.
  std::uint64_t seed;
  FunctionRef<void(std::string_view)> print;  // Gets all that perl writes, to either handle.
};

// Does what `kernel.run` does, with perl itself as the engine. `file` is the kernel's whole file.
runtime::CallReport run_in_perl(const Source& file, runtime::Runner& kernel,
                                std::span<runtime::Argument> arguments, const PerlCall& call);

}  // namespace percuda::cli
