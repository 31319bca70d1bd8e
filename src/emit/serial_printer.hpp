#pragma once

#include <string>
#include <utility>
#include <vector>

#include "src/analysis/inner_loops.hpp"
#include "src/emit/cpu_printer.hpp"

namespace percuda::emit {

// Prints code that runs without lanes, so that LLVM can vectorise its innermost loops: a plain kernel, or a
// grid whose cells are tiles. Such a loop is strip-mined, and looks for the signal to stop between strips.
class SerialPrinter : public CpuPrinter {
 public:
  SerialPrinter(const ir::Kernel& kernel, const ir::CpuSchedule& schedule, std::vector<bool> is_shared)
      : CpuPrinter(kernel, schedule, std::move(is_shared), Processor::SerialCpu) {}

 protected:
  // A statement that counts that many trips, and returns if the code is to stop.
  virtual std::string poll(const std::string& trips);
  // Whether code that may return from the function goes with this node.
  virtual bool is_guarded(const ir::Expr& /*node*/) const { return false; }
  LoopFrame frame_of(const ir::For& loop) override;

 private:
  std::string chunk_of_sum(const ir::For& loop, const ir::SerialSum& sum, const std::string& adder);
};

}  // namespace percuda::emit
