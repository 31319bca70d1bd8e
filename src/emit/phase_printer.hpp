#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "src/emit/gang_printer.hpp"
#include "src/schedule/cpu_phases.hpp"

namespace percuda::emit {

// Prints a grid that has been cut into phases, block by block. Its shared loops run gang by gang.
class PhasePrinter : public GangPrinter {
 public:
  PhasePrinter(const ir::Kernel& kernel, const schedule::Phases& phases);

 protected:
  // The variables of the emitted code.
  struct Names {
    std::string block;  // In scratch memory.
    std::string first_row;
    std::string first_lane;
    std::string rows;  // In whole register tiles.
    std::string gangs;
    std::string row;  // Within the block.
    std::string gang;
  };

  // Runs the trips of one strip for the whole block.
  virtual std::string strip(const schedule::SharedLoop& loop);

  const Names& names() const { return names_; }
  const ir::For& loop_at(const schedule::SharedLoop& loop) const {
    return *cell_[loop.position].as<ir::For>();
  }
  // The state that the statement reads or assigns.
  ir::VariableSet state_of(const schedule::SharedLoop& loop) const;
  // Where the gang at hand keeps the variable.
  std::string kept(ir::VariableId variable);
  // The `pc::Trips` of the gang at hand and the register tile that has this row, within the strip.
  std::string trips_in_strip(const schedule::SharedLoop& loop, const std::string& row);
  // Declares the counters of the gang at hand.
  std::string counters_of_gang();
  // Adds a member to the block, and gives the way to it.
  std::string add_member(const std::string& type, std::string_view name, const std::string& extents);

 private:
  std::string parallel(const ir::Parallel& nest) override;
  std::string phases();
  // `next` is the loop that follows, if one does.
  std::string straight_phase(std::size_t first, const schedule::SharedLoop* next);
  std::string shared_loop(const schedule::SharedLoop& loop);
  // Takes one gang through the statements, and keeps what it has changed of `wanted`.
  std::string visit(std::span<const ir::Stmt> block, const ir::VariableSet& given,
                    const ir::VariableSet& wanted);
  std::string note_trips(const schedule::SharedLoop& loop);
  std::string for_each_gang(const std::string& body) const;

  const schedule::Phases& phases_;
  const ir::Block& cell_;
  Names names_;
  std::vector<std::string> firsts_;  // Of the block, by axis.
  std::vector<std::string> ends_;    // Of the box.
  std::string members_;
  std::map<ir::VariableId, std::string> kept_;
  std::string masks_kept_;
  std::string trips_kept_;
  std::string all_trips_;
};

}  // namespace percuda::emit
