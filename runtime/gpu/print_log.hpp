#pragma once

#include <optional>
#include <vector>

#include "runtime/engine/printing.hpp"
#include "src/emit/emitted.hpp"
#include "src/prelude/fault.hpp"

namespace percuda::gpu {

// What the cells of a launch printed, fetched from its pc::Log.
class PrintLog {
 public:
  PrintLog(const devices::Device& device, devices::DevicePointer log, const emit::Emitted& emitted);

  // As far as the fault, if there was one. Throws Code::Memory, at the kernel, if some of that did not fit
  // the log.
  void print(const runtime::Call& call, const std::optional<pc::Fault>& fault, Span kernel) &&;

 private:
  pc::Log log_;
  std::vector<runtime::PrintRecord> records_;
};

}  // namespace percuda::gpu
