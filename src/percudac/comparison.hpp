#pragma once

#include <optional>
#include <string>
#include <vector>

#include "runtime/data/files.hpp"
#include "src/percudac/difference.hpp"
#include "src/percudac/engines.hpp"
#include "src/percudac/results.hpp"

namespace percuda::cli {

// One run that `compare` holds against the others.
struct Contender {
  std::string name;  // Of an engine, or of a hand-written or a recorded file.
  Results results;
  std::optional<double> run_seconds;  // A record has no times.
  std::optional<double> call_seconds;
  std::optional<Difference> difference;  // From the reference, unless it is that.
};

struct Failure {
  Engine engine;
  Diagnostic error;
};

// One value of a contender, with the reference's.
struct ResultPair {
  std::string name;
  Argument found;
  Argument reference;
};

// The arguments that either may have written, and last the list that was returned.
std::vector<ResultPair> pair_results(const Callee& kernel, const Results& found, const Results& reference);

struct Comparison {
  std::string kernel;
  Tolerance tolerance;
  Storage fractions = Storage::F64;   // What the kernel computes them in.
  std::vector<Contender> contenders;  // The last is the reference.
  std::vector<Failure> failures;
  std::vector<LeftOut> left_out;
  std::vector<std::string> remarks;
  bool times_kernel_alone = false;  // As a hand-written kernel has no call from Perl.

  const Contender& reference() const { return contenders.back(); }
  bool agrees() const;
};

// Each kind of error once, with the engines that gave it.
std::string failures_text(std::vector<Failure> failures);
std::string comparison_text(const Comparison& comparison);
void write_comparison_json(const Comparison& comparison, Writer& out);

}  // namespace percuda::cli
