#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include "runtime/engine/call.hpp"
#include "src/specialise/signature.hpp"

namespace percuda::runtime {

// Lets a call run again in a wider form after a guard has failed, with no trace of the
// earlier runs. A plain kernel's Perl arrays, hashes and variables need nothing, as they change only when a
// call ends.
class Replay {
 public:
  explicit Replay(const PrintSink& sink);
  Replay(const Replay&) = delete;
  Replay& operator=(const Replay&) = delete;
  ~Replay() = default;

  // Passes on only what no earlier run has printed.
  const PrintSink& printer() const { return printer_; }
  // Before a run: copies the arrays that the kernel writes in place, if that is cheap beside the rest of the
  // call.
  void save_arrays(const ir::Kernel& kernel, const Call& call, const Signature& signature, bool is_first_run);
  // After a run that failed with this error. False if it has changed an array for good.
  bool rewind(const ir::Kernel& kernel, const Diagnostic& error);

 private:
  PrintSink printer_;
  std::size_t messages_of_run_ = 0;
  std::size_t messages_printed_ = 0;
  bool has_saved_ = false;
  std::vector<std::pair<ArrayPtr, ArrayPtr>> saved_;  // Each array, and its copy.
};

}  // namespace percuda::runtime
