#pragma once

#include "runtime/engine/call.hpp"
#include "runtime/jit/jit.hpp"
#include "src/emit/emitted.hpp"
#include "src/prelude/task.hpp"

namespace percuda::host {

// One variant of a plain kernel's serial code, compiled for this processor. Threads may share it.
class HostKernel {
 public:
  explicit HostKernel(ir::Kernel kernel);

  // Runs it on this thread, with the call's heap. `offloads` may be null if it has none.
  void run(const runtime::Call& call, const runtime::Interruption& interruption,
           pc::Offloads* offloads) const;
  // The code saves their pages, if the call has snapshots.
  const std::vector<bool>& arrays_to_save() const { return to_save_; }

 private:
  class Run;

  ir::Kernel kernel_;
  bool has_offloads_;
  std::vector<bool> to_save_;
  emit::Emitted emitted_;
  jit::Code code_;
  void (*entry_)(pc::Task*);
};

}  // namespace percuda::host
