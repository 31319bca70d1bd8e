#pragma once

#include <functional>

#include "src/parallel/draft.hpp"
#include "src/parallel/shorthand.hpp"

namespace percuda::parallel {

// A list as a dense array and a length.
struct DenseList {
  ExprPtr items;
  ExprPtr length;
  Holds holds;

  // Runs `each` for the index and the item of each place, as an item of a list that holds `wanted`.
  Stmt for_each_item(ir::Kernel& kernel, Holds wanted, Span span,
                     const std::function<Block(const ExprPtr& index, const ExprPtr& item)>& each) const;
};

// Writes the code for the operations on a list that an iteration makes for itself. Each bails out rather than
// pass the array's capacity. Operands are variables or constants.
class PrivateArray {
 public:
  PrivateArray(Draft& draft, const std::string& name, Holds holds);

  DenseList list() const { return {items_, ir::read(kernel_, length_), holds_}; }

  Block clear(Span span) const { return {assign(length_, word(0), span)}; }
  Block resize(const ExprPtr& length, Span span) const;
  Block push(const ExprPtr& item, Span span) const;
  Block pop(Span span) const;
  Block append(const DenseList& other, Span span) const;
  Block repeat(const ExprPtr& count, Span span) const;

 private:
  Block lengthened_by(Block storing, Span span) const;
  Stmt require_room(const ExprPtr& length, Span span) const;

  ir::Kernel& kernel_;
  Holds holds_;
  ExprPtr items_;
  VariableId length_;
  ExprPtr capacity_;
};

// Where each trip of an inner loop adds one item to such an array, its length follows from the loop's
// counter. SIMD lanes then see that they all have the same.
void count_lengths_by_trips(Draft& draft);

}  // namespace percuda::parallel
