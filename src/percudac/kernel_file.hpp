#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "runtime/data/files.hpp"
#include "runtime/runner/runner.hpp"
#include "src/percudac/data.hpp"
#include "src/percudac/invocation.hpp"
#include "src/percudac/results.hpp"

namespace percuda::cli {

struct Manner {
  std::optional<Engine> engine;
  bool timed = false;
  bool quiet = false;  // What the kernel prints is dropped.
};

// The kernel that a command line names, ready for any engine, perl too. All its calls have one seed.
class KernelFile {
 public:
  // What the kernel prints goes to `printed`.
  KernelFile(const Invocation& invocation, Writer& printed);

  // The same kernel with nothing compiled, and with more settings.
  KernelFile afresh(const Settings& overrides = {}) const;

  const std::string& text() const { return origin_.text; }
  std::uint64_t seed() const { return origin_.seed; }
  runtime::Runner& runner() { return runner_; }
  const runtime::Runner& runner() const { return runner_; }
  Results call(std::vector<runtime::Argument> arguments, const Manner& manner);
  // Arguments for one more call: copies of those that the kernel may write, and the others themselves.
  std::vector<runtime::Argument> copies_of(std::span<const runtime::Argument> arguments);

 private:
  struct Origin {
    std::string path;
    std::string text;
    std::string name;
    Settings settings;
    ProjectOptions project;
    std::uint64_t seed;
  };

  KernelFile(Origin origin, Writer& printed);
  void run(Results& results, const Manner& manner);
  std::vector<bool> may_write(std::span<const runtime::Argument> arguments);

  Origin origin_;
  Writer& printed_;
  runtime::Runner runner_;
};

}  // namespace percuda::cli
