#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "runtime/handwritten/program.hpp"
#include "src/percudac/arguments.hpp"
#include "src/percudac/invocation.hpp"
#include "src/percudac/results.hpp"
#include "src/percudac/stopwatch.hpp"

namespace percuda::cli {

// The hand-written kernel that a command line names, with its launch.
class CudaFile {
 public:
  // `usual_name` is the kernel to take if none is named, and the file has it.
  CudaFile(const Invocation& invocation, const std::string& path, const std::string& name,
           const std::string& usual_name = {});

  const Callee& callee() const { return callee_; }
  // Packs a number that has a TYPE, if the parameter's own type is not known.
  runtime::Argument typed(std::size_t index, runtime::Argument argument, std::optional<Storage> type) const;
  std::vector<runtime::Argument> load(std::span<const Binding> bindings) const;
  Results call(std::vector<runtime::Argument> arguments);

 private:
  handwritten::Launch launch_;
  Stopwatch stopwatch_;
  handwritten::Program program_;
  double compile_seconds_;
  const handwritten::Kernel& kernel_;
  Callee callee_;
};

// A hand-written kernel that is held against a Perl kernel. A parameter takes the Perl kernel's argument of
// its name, or else one of its own from the command line.
class Rival {
 public:
  Rival(const Invocation& invocation, const Callee& original);

  // The Perl kernel's arguments. An array without a TYPE has the one that the hand-written kernel wants.
  const std::vector<runtime::Argument>& arguments() const { return arguments_; }
  // With the results in the Perl kernel's order. An array that it lacks is as it was given.
  Results call();

 private:
  CudaFile file_;
  std::vector<std::size_t> places_;  // Of its parameters among the Perl kernel's; past those for its own.
  std::vector<runtime::Argument> arguments_;
  std::vector<runtime::Argument> own_arguments_;
};

// Refuses --grid, --block and --shared where no hand-written kernel is launched.
void check_no_launch(const Invocation& invocation);

}  // namespace percuda::cli
