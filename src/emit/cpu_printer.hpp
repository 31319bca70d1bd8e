#pragma once

#include <string>
#include <vector>

#include "src/emit/function_printer.hpp"
#include "src/passes/cpu_schedule.hpp"

namespace percuda::emit {

// Prints a kernel as a C++ function over a box of its grid, one cell at a time.
class CpuPrinter : public FunctionPrinter {
 public:
  // `is_shared` says, for each array, whether other threads update the same memory.
  CpuPrinter(const ir::Kernel& kernel, const ir::CpuSchedule& schedule, std::vector<bool> is_shared,
             Processor processor = Processor::Cpu)
      : FunctionPrinter(kernel, processor), schedule_(schedule), is_shared_(std::move(is_shared)) {}

  // The result's text lacks the prelude.
  Emitted print();

 protected:
  // The body of the innermost loop. `counters` name its cell, or its first; `ends` name the box's.
  virtual std::string innermost(const ir::Parallel& nest, const std::vector<std::string>& counters,
                                const std::vector<std::string>& ends);

  // How many cells have their local arrays in the function's own frame.
  virtual int copies_of_locals() const { return schedule_.lane_axis ? ir::gang_size : 1; }
  // The head of a loop along one side of the box, whose ends become parameters.
  std::string loop_along(const ir::Parallel& nest, int axis, const std::string& counter,
                         const std::string& end, int step);
  // Where that loop starts, given the names of the box's ends.
  virtual std::string start_along(int /*axis*/, const std::string& first, const std::string& /*end*/) {
    return first;
  }
  static std::string nested(const std::vector<std::string>& heads, std::string body);
  const ir::CpuSchedule& schedule() const { return schedule_; }
  std::string update(const ir::Update& update) override;
  // The function that the runtime calls, which passes a task's words to the one of this name.
  std::string entry(const std::string& function_name);
  // A test of whether the cell should give up.
  std::string must_stop(const std::string& cell) const;

 private:
  std::string parallel(const ir::Parallel& nest) override;
  std::string start_of_trip() override;

  ir::CpuSchedule schedule_;
  std::vector<bool> is_shared_;
};

}  // namespace percuda::emit
