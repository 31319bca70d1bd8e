#include "runtime/engine/native.hpp"

#include <bit>

#include "src/ir/block.hpp"
#include "src/ir/fault.hpp"
#include "src/ir/types.hpp"

namespace percuda::runtime {

Number parameter_value(const emit::Parameter& parameter, const Call& call,
                       std::span<const std::uint64_t> elements, const Box& box, std::uint64_t fault) {
  using enum emit::Parameter::Meaning;
  switch (parameter.meaning) {
    case Elements: return Number::integer(elements[parameter.index]);
    case Extent: return Number::integer(call.shape.shapes[parameter.index][parameter.axis]);
    case Input: return call.shape.inputs[parameter.index].value();
    case FirstOfAxis: return Number::integer(box.first.at(parameter.axis));
    case EndOfAxis: return Number::integer(box.end.at(parameter.axis));
    case Fault: break;
  }
  return Number::integer(fault);
}

std::vector<pc::u64> words_for(const emit::Emitted& emitted, const Call& call,
                               std::span<const std::uint64_t> elements, pc::Task& task) {
  std::vector<pc::u64> words;
  words.reserve(emitted.parameters.size());
  for (const emit::Parameter& parameter : emitted.parameters) {
    const Number value =
        parameter_value(parameter, call, elements, {}, reinterpret_cast<std::uintptr_t>(&task));
    words.push_back(ir::is_fraction(parameter.type) ? std::bit_cast<pc::u64>(value.as_double())
                                                    : static_cast<pc::u64>(value.as_integer()));
  }
  return words;
}

Diagnostic describe_fault(const emit::Emitted& emitted, const pc::Fault& fault, const Call& call) {
  const emit::FaultSite& site = emitted.sites.at(fault.site);
  std::vector<Number> values;
  for (const ir::Primitive type : site.value_types) {
    const pc::FaultValue value = std::span(fault.values)[values.size()];
    const Int128 integer =
        value.negative ? Int128{static_cast<std::int64_t>(value.bits)} : Int128{value.bits};
    values.push_back(ir::is_fraction(type) || value.is_fraction
                         ? Number::fraction(std::bit_cast<double>(value.bits))
                         : Number::integer(integer));
  }
  if (!emitted.block.empty()) {
    Diagnostic error = ir::describe_fault(*site.fault, values, 0, {}, call.shape.pool);
    error.notes.push_back(ir::ThreadNames(call.shape.grid, emitted.block).note_for(fault.cell));
    return error;
  }
  const int axes = fault.cell == pc::after_all_cells ? 0 : emitted.axes;
  const std::span<const std::int64_t> grid = call.whole_grid.empty() ? call.shape.grid : call.whole_grid;
  return ir::describe_fault(*site.fault, values, call.cells_before + fault.cell, grid.first(axes),
                            call.shape.pool);
}

}  // namespace percuda::runtime
