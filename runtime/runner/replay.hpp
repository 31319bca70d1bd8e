#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "runtime/engine/call.hpp"
#include "runtime/engine/snapshots.hpp"

namespace percuda::runtime {

// Lets a call run again in a wider form after a guard has failed, with no trace of the earlier runs. A plain
// kernel's Perl arrays, hashes and variables need nothing, as they change only when a call ends.
class Replay {
 public:
  explicit Replay(const PrintSink& sink);
  Replay(const Replay&) = delete;
  Replay& operator=(const Replay&) = delete;
  ~Replay() = default;

  // Before a run. From now on the call prints only what no earlier run has, and reports a guard here.
  void begin_run(Call& call);
  // Then, unless the run cannot be taken back: has it save these arrays before it changes them.
  void keep_originals(Call& call, const std::vector<bool>& arrays);
  // After the run: the guard that ended it, if one did.
  const std::optional<Diagnostic>& failed_guard() const { return failed_guard_; }
  // After a run that failed so. False if it has changed an array for good.
  bool rewind(const ir::Kernel& kernel, const Diagnostic& failure);

 private:
  PrintSink printer_;
  std::size_t messages_of_run_ = 0;
  std::size_t messages_printed_ = 0;
  std::optional<Diagnostic> failed_guard_;
  bool keeps_originals_ = false;
  std::optional<Snapshots> snapshots_;  // Only if there is an array to save.
};

}  // namespace percuda::runtime
