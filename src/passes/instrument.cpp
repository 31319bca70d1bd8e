#include "src/passes/instrument.hpp"

#include "src/ir/make.hpp"

namespace percuda::ir {

ArrayId add_list(Kernel& kernel, std::string name, Storage storage) {
  kernel.arrays.push_back({.name = std::move(name),
                           .role = Array::Role::Argument,
                           .storage = storage,
                           .rank = 1,
                           .argument = SIZE_MAX,
                           .written = true,
                           .sharing = Sharing::Disjoint});
  return static_cast<ArrayId>(kernel.arrays.size() - 1);
}

ExprPtr cell_number(const Kernel& kernel, const Parallel& nest, Primitive type) {
  ExprPtr number;
  for (const auto& [counter, extent] : nest.axes) {
    const ExprPtr own = convert(type, with_range(read(kernel, counter), hull(Range::just(0), extent->range)));
    number = number ? apply(Op::Add, {apply(Op::Multiply, {number, convert(type, extent)}), own}) : own;
  }
  return number;
}

}  // namespace percuda::ir
