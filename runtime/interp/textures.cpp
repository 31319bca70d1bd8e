// Closures for samples of textures.

#include <array>

#include "runtime/interp/machine.hpp"
#include "src/prelude/texture.hpp"

namespace percuda::interp {
namespace {

template <class Real>
Code<float> compile_sample_at(Machine& machine, const ir::Expr& expr) {
  const ir::ArrayId id = expr.operands[0]->as<ir::WholeArray>()->array;
  std::vector<Code<Real>> codes;
  for (const ir::ExprPtr& coordinate : std::span(expr.operands).subspan(1)) {
    codes.push_back(compile<Real>(machine, *coordinate));
  }
  return machine.closure<float>([codes, view = machine.whole(id), &texture = machine.kernel()[id]] {
    std::array<Real, 3> coordinates{};
    for (std::size_t axis = 0; axis < codes.size(); ++axis) coordinates.at(axis) = codes[axis]();
    const auto element = [&](pc::i64 offset) {
      return load_element(texture.storage, view.memory->elements, offset).as_double();
    };
    return pc::interpolate(element, view.extents, coordinates.data(), texture.rank, texture.memory.is_linear,
                           texture.memory.wraps);
  });
}

}  // namespace

Code<float> compile_sample(Machine& machine, const ir::Expr& expr) {
  return expr.operands[1]->primitive() == ir::Primitive::F32 ? compile_sample_at<float>(machine, expr)
                                                             : compile_sample_at<double>(machine, expr);
}

}  // namespace percuda::interp
