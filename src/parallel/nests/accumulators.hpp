#pragma once

// Keeps in a variable the element that a cell, or a loop in it, accumulates in.

#include <span>
#include <vector>

#include "src/parallel/nests/graph.hpp"

namespace percuda::parallel::nests {

// The elements whose subscripts only a cell's coordinates decide, and which it reaches in no other way.
class OwnElements {
 public:
  // Each piece is of another statement. `has_work` are the cells that have iterations.
  OwnElements(const Site& site, const Pieces& pieces, const isl::set& has_work);

  bool empty() const { return held_.empty(); }
  // By piece, with variables in place of the elements.
  const std::vector<Block>& codes() const { return codes_; }
  // Adds the loads and the stores.
  Block around(Block code) const;

 private:
  struct Held {
    Element element;
    VariableId variable;
  };

  void try_to_hold(const Piece& writer, const Reference& store, const Pieces& pieces,
                   const isl::set& has_work);

  ir::Kernel& kernel_;
  std::vector<Block> codes_;
  std::vector<Held> held_;
};

// The For, whose body is of these statements.
Block with_accumulators(ir::Kernel& kernel, Stmt loop, std::span<const Statement* const> statements);

}  // namespace percuda::parallel::nests
