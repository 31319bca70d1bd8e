#pragma once

#include <map>

#include "src/ir/ir.hpp"

namespace percuda::ir {

// Says where an element lies, in the kernel's own expressions. A variable that holds a row is given two more,
// for the row's number and its array. Those that are never asked for are left to dead-code elimination.
class ElementOffsets {
 public:
  explicit ElementOffsets(Kernel& kernel);

  // From the start of its array, in the kernel's index type. The element must exist.
  ExprPtr offset(const ExprPtr& row, const ExprPtr& index) const;
  // Whether the row is part of that array.
  ExprPtr is_in(const ExprPtr& row, ArrayId array) const;

 private:
  struct Companions {
    VariableId number;
    VariableId origin;
  };

  ExprPtr number_of(const ExprPtr& row) const;
  ExprPtr origin_of(const ExprPtr& row) const;

  const Kernel& kernel_;
  std::map<VariableId, Companions> companions_;
};

}  // namespace percuda::ir
