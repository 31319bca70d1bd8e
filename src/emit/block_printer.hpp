#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "src/emit/cuda_printer.hpp"
#include "src/schedule/choose.hpp"

namespace percuda::emit {

// What the printers of patches, tiles and walks share. A block is a row of threads, and a launch counts in
// blocks.
class BlockPrinter : public CudaPrinter {
 protected:
  BlockPrinter(const schedule::Scheduled& scheduled, bool stoppable);

  const schedule::Schedule& schedule() const { return schedule_; }
  std::string counter(std::size_t axis);
  std::string counter_type(std::size_t axis);
  std::string extent(std::size_t axis);
  std::string spelt(const schedule::Polynomial& polynomial) {
    return spelling().expr(*polynomial.to_expr(kernel()));
  }
  // The number of this block along an axis. Call it once for each. `within_launch` stands in for CUDA's own.
  std::string block_along(std::size_t axis, const std::string& within_launch = "");
  // Declares what an error is reported with, where the counters have their values.
  std::string declare_cell();
  // The body as it was written, as a function of the counters of these axes, which may be outside the grid.
  std::string one_cell(const std::vector<std::size_t>& axes);
  // A block of the schedule's, for which the counters are declared, and `given`.
  std::string cell_block(const ir::Block& body, std::set<ir::VariableId> given = {});
  // Returns from the function with the whole block, if the host has asked for that. `done` counts trips, and
  // the first look comes after `first_look` of them.
  std::string stop_together(const std::string& done, int first_look);
  // With no `unrolling`, in full.
  static std::string counted_loop(const std::string& index, const std::string& count, const std::string& body,
                                  std::optional<int> unrolling = {});

 private:
  const schedule::Schedule& schedule_;
  const ir::Parallel& grid_;
};

Emitted print_patches(const schedule::Scheduled& scheduled, bool stoppable, std::string_view suffix);
Emitted print_tiles(const schedule::Scheduled& scheduled, bool stoppable, std::string_view suffix);
Emitted print_walks(const schedule::Scheduled& scheduled, bool stoppable, std::string_view suffix);

}  // namespace percuda::emit
