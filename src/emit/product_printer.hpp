#pragma once

#include <map>
#include <string>

#include "src/emit/phase_printer.hpp"

namespace percuda::emit {

// Prints phases whose shared loops are products. Each strip packs the panels, and then runs register tiles of
// several rows by one gang. A tile has no masks in the trips that all of its cells make. A cell that is off
// computes what nothing reads.
class ProductPrinter final : public PhasePrinter {
 public:
  using PhasePrinter::PhasePrinter;

 private:
  std::string strip(const schedule::SharedLoop& loop) override;
  std::string pack(const schedule::SharedLoop& loop, const schedule::Panel& panel);
  // The trips between two bounds, for the tile that starts at row `tile_`.
  std::string run_tile(const schedule::SharedLoop& loop, const std::string& begin, const std::string& end,
                       bool is_steady);
  std::string operands(const schedule::SharedLoop& loop, const std::string& row_in_tile);

  std::map<ir::VariableId, std::string> panels_;  // By operand.
  std::string tile_ = spelling().claim("tile");
  std::string trip_ = spelling().claim("trip");
};

}  // namespace percuda::emit
