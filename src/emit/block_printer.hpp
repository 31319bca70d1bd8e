#pragma once

#include <set>
#include <string>
#include <string_view>

#include "src/emit/cuda_printer.hpp"
#include "src/schedule/choose.hpp"

namespace percuda::emit {

// What the printers of patches and of skeletons share. A block is a row of threads, and a launch counts in
// blocks.
class BlockPrinter : public CudaPrinter {
 protected:
  BlockPrinter(const ir::Kernel& kernel, const schedule::Schedule& schedule, bool stoppable);

  const schedule::Schedule& schedule() const { return schedule_; }
  std::string counter(std::size_t axis);
  std::string counter_type(std::size_t axis);
  std::string extent(std::size_t axis);
  // The number of this block along an axis. Call it once for each. `within_launch` stands in for CUDA's own.
  std::string block_along(std::size_t axis, const std::string& within_launch = "");
  // Declares what an error is reported with, where the counters have their values.
  std::string declare_cell();
  // A block of the schedule's, for which the counters are declared, and `given`.
  std::string cell_block(const ir::Block& body, std::set<ir::VariableId> given = {});

 private:
  const schedule::Schedule& schedule_;
  const ir::Parallel& grid_;
};

Emitted print_patches(const schedule::Scheduled& scheduled, bool stoppable, std::string_view suffix);
// For tiles, walks and strips.
Emitted print_skeleton(const schedule::Scheduled& scheduled, bool stoppable, std::string_view suffix);

}  // namespace percuda::emit
