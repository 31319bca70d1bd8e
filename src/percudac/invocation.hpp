#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "src/driver/options.hpp"
#include "src/percudac/tolerance.hpp"
#include "src/support/diagnostic.hpp"

namespace percuda::cli {

enum class Status { Success = 0, Failure = 1, WrongCommandLine = 2 };

// An error in the command line itself, and not in a kernel or its data.
struct UsageError : Error {
  using Error::Error;
};

[[noreturn]] inline void wrong_usage(std::string message, std::string help = {}, Span span = {}) {
  throw UsageError({.code = Code::Argument,
                    .location = locate(span),
                    .message = std::move(message),
                    .help = std::move(help)});
}

enum class Command { Compile, Run, Compare, Explain, Bench, Tune, Devices };
enum class Emit { Cuda, OpenCl, Ptx, Cubin, Fatbin, Ir, Core, Ast };

// A command line, parsed. A command reads only the members that its own flags set.
struct Invocation {
  Command command = Command::Run;
  std::string file;
  std::vector<std::string> arguments;
  std::string kernel;
  std::vector<std::string> folders;       // Of modules.
  std::vector<std::string> outer_values;  // NAME=VALUE.
  Settings settings;
  std::optional<std::uint64_t> seed;

  std::optional<Emit> emit;
  std::vector<int> architectures;  // 90 for sm_90.
  std::string name;                // For the symbols, if not the kernel's own.
  std::optional<std::string> output;
  bool standalone = false;

  std::optional<Engine> engine;
  std::vector<std::string> saves;
  bool verbose = false;

  std::vector<Engine> engines;  // Empty for all that can run.
  Tolerance tolerance;
  std::optional<std::string> picture;
  std::optional<std::string> record;
  std::optional<std::string> expect;
  bool json = false;
  std::string card;

  // Of a hand-written kernel.
  std::optional<std::array<std::uint64_t, 3>> grid;
  std::optional<std::array<std::uint64_t, 3>> block;
  std::optional<std::uint64_t> shared_bytes;
  std::optional<std::string> against;
  std::string against_kernel;
};

}  // namespace percuda::cli
