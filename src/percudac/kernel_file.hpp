#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "runtime/runner/runner.hpp"
#include "src/percudac/invocation.hpp"

namespace percuda::cli {

// The kernel that a command line names, ready for any engine, perl too.
class KernelFile {
 public:
  explicit KernelFile(const Invocation& invocation);

  // The same kernel with nothing compiled, and with more settings.
  KernelFile afresh(const Settings& overrides = {}) const;

  runtime::Runner& runner() { return runner_; }
  const runtime::Runner& runner() const { return runner_; }
  runtime::CallReport call(std::span<runtime::Argument> arguments, std::optional<Engine> engine, bool timed);
  // Arguments for one more call: copies of the arrays that the kernel writes, and the others themselves.
  std::vector<runtime::Argument> copies_of(std::span<const runtime::Argument> arguments) const;

 private:
  KernelFile(std::string path, std::string text, std::string name, const Settings& settings);

  std::string path_;
  std::string text_;
  std::string name_;
  Settings settings_;
  runtime::Runner runner_;
};

}  // namespace percuda::cli
