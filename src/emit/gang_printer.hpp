#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "src/analysis/divergence.hpp"
#include "src/emit/cpu_printer.hpp"
#include "src/emit/lane_expressions.hpp"

namespace percuda::emit {

// Prints the body of the parallel loop for a gang of cells at once.
//
// One mask says which lanes are on. What is the same in all lanes stays scalar, with real branches. Where
// lanes part, each side runs under its own mask, and they meet again at the end of that statement. Code runs
// only while some lane is on: when the last goes off, it jumps to where the nearest others are waiting.
class GangPrinter : public CpuPrinter {
 public:
  // `varying` are the variables that a subclass gives the body, and that differ between lanes.
  GangPrinter(const ir::Kernel& kernel, const ir::CpuSchedule& schedule, std::vector<bool> is_shared,
              ir::VariableSet varying = {});

 protected:
  const ir::Divergence& lanes() const { return lanes_; }
  LaneExpressions& vectors() { return vectors_; }
  const std::string& on() const { return on_; }
  // The scalars that hold the counters of the gang's first lane, by axis.
  void name_first_cell(const std::vector<std::string>& counters);
  const std::string& first_lane() const { return counters_[schedule().lane_axis.value()]; }
  // Declares the counter that differs between lanes.
  std::string lane_counter();
  std::string type_of(ir::VariableId variable);
  std::string declare(const ir::VariableSet& variables);
  // Runs a part of the region that is the whole cell, if any lane is on. A lane that leaves it stays off.
  std::string until_cells_end(std::span<const ir::Stmt> block, ir::LabelId cell);

 private:
  struct Exit {
    std::string label;
    std::string left;  // The mask of the lanes that have left, if the region diverges.
  };

  std::string innermost(const ir::Parallel& nest, const std::vector<std::string>& counters,
                        const std::vector<std::string>& ends) override;
  std::string start_along(int axis, const std::string& first, const std::string& end) override;
  std::string new_mask(std::string_view name);

  std::string statements(std::span<const ir::Stmt> block);
  // Runs the block, and then a label that its lanes skip to once none of them is on.
  std::string until_none_is_on(std::span<const ir::Stmt> block);
  std::string skip_if_none_is_on() const;
  std::string statement(const ir::Stmt& stmt);
  std::string assignment(const ir::Stmt& stmt, const ir::Assign& assign);
  std::string check(const ir::Check& check);
  std::optional<std::string> may_hold(const ir::Expr& condition);
  std::string branch(const ir::Stmt& stmt, const ir::If& branch);
  std::string counted_loop(const ir::Stmt& stmt, const ir::For& loop);
  // Gives what goes before the loop, and a trip.
  std::pair<std::string, std::string> trip_of(const ir::Stmt& stmt, const ir::For& loop);
  std::string look_for_stop();
  std::string region(const ir::Stmt& stmt, const ir::Region& region);
  std::string leave(ir::LabelId label) const;
  std::string update_each_lane(const ir::Stmt& stmt, const ir::Update& update);
  std::string cell_in(const std::string& lane);

  const ir::Parallel& nest_;
  ir::Divergence lanes_;
  schedule::Places places_;
  LaneExpressions vectors_;
  std::string on_;
  std::string masks_;  // Their declarations and the windows', which go first so that no jump passes one.
  std::string first_wanted_;  // Of the box, if the first gang may start before it.
  std::vector<std::string> counters_;
  std::vector<std::string> meeting_places_;
  std::map<ir::LabelId, Exit> exits_;
};

}  // namespace percuda::emit
