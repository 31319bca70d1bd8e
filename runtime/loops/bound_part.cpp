#include "runtime/loops/bound_part.hpp"

#include <algorithm>

#include "runtime/runner/binding.hpp"
#include "src/support/overloaded.hpp"

namespace percuda::loops {
namespace {

using runtime::Access;
using runtime::Array;

Signature signature_of(const core::Kernel& kernel, const Frame& frame, const std::vector<std::int64_t>& grid,
                       const Signature& host) {
  Signature signature = signature_of_part(host, grid.size());
  signature.sizes_are_small = runtime::are_small(grid);
  for (const core::Input& input : kernel.inputs) {
    signature.arguments.push_back(match(
        frame.at(input.variable),
        [](const Scalar& scalar) { return ArgumentType{runtime::classify(scalar)}; },
        [](const TextWord&) { return ArgumentType{ScalarArgument::Text}; },
        [&](const Dense& array) {
          const Array& values = *array.values;
          signature.sizes_are_small &= runtime::is_small(values);
          return ArgumentType{ArrayArgument{values.storage(), static_cast<int>(values.rank()), array.is_typed,
                                            array.defined != nullptr, std::nullopt, array.holds_text}};
        }));
  }
  return signature;
}

runtime::ArrayPtr values_as(Dense& array, Storage storage) {
  if (array.values->storage() == storage) return array.values;
  if (!array.is_blank && storage == Storage::F64 && !fits(array, pc::Holds::Fractions)) throw Declined{};
  return array.values = array.is_blank ? std::make_shared<Array>(storage, array.values->shape())
                                       : array.values->converted(storage);
}

runtime::ArrayPtr flags_of(Dense& array) {
  if (array.defined) return array.defined;
  array.defined = std::make_shared<Array>(Storage::U8, array.values->shape());
  // Each element of a blank array is stored before it is read.
  if (!array.is_blank) std::ranges::fill(array.defined->on_host(Access::Overwrite), std::byte{1});
  return array.defined;
}

}  // namespace

BoundPart bind(LoopCall& call, CompiledLoops::Outline& outline, Frame& frame,
               std::vector<std::int64_t> grid) {
  const LoopCall::Setting& setting = call.setting();
  TypedPart* typed =
      setting.compiled.typed(outline, signature_of(outline.kernel, frame, grid, setting.host.signature()));
  if (!typed) throw Declined{};
  const ir::Kernel& kernel = typed->kernel.kernel();
  const auto argument = [&](std::size_t position) -> auto& {
    return frame.at(outline.kernel.inputs[position].variable);
  };

  runtime::Call bound{{.grid = std::move(grid), .pool = setting.call.shape.pool}};
  for (const ir::Array& array : kernel.arrays) {
    runtime::ArrayPtr held;
    if (array.role == ir::Array::Role::Argument) {
      held = values_as(std::get<Dense>(argument(array.argument)), array.storage);
    } else if (array.role == ir::Array::Role::Definedness) {
      held = flags_of(std::get<Dense>(argument(array.argument)));
    } else if (array.role == ir::Array::Role::Text) {
      const std::vector<ir::Array>& of_host = setting.host.kernel().arrays;
      const auto pool = std::ranges::find(of_host, array.role, &ir::Array::role);
      if (pool == of_host.end()) throw Declined{};
      held = setting.call.arrays[pool - of_host.begin()];
    }
    bound.shape.shapes.emplace_back(held ? held->shape() : array.shape);
    bound.arrays.push_back(std::move(held));
  }
  for (const ir::Input& input : kernel.inputs) {
    if (input.from == ir::Input::From::GridExtent) {
      bound.shape.inputs.emplace_back(Number::integer(bound.shape.grid[input.position]));
      continue;
    }
    const auto* text = std::get_if<TextWord>(&argument(input.position));
    bound.shape.inputs.push_back(text ? Number::integer(text->word)
                                      : std::get<Scalar>(argument(input.position)));
  }
  return {*typed, std::move(bound)};
}

}  // namespace percuda::loops
