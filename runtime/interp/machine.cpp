#include "runtime/interp/machine.hpp"

#include <algorithm>
#include <new>

#include "src/analysis/rounding.hpp"
#include "src/ir/fault.hpp"

namespace percuda::interp {

Machine::Machine(const ir::Kernel& kernel, const runtime::Call& call)
    : kernel_(kernel),
      call_(call),
      suspects_(ir::find_rounding_suspects(kernel)),
      cells_(kernel.variables.size()) {
  for (std::size_t at = 0; at < kernel.inputs.size(); ++at) {
    const ir::VariableId id = kernel.inputs[at].variable;
    if (kernel.inputs[at].from == ir::Input::From::Caller) continue;
    if (kernel[id].type == ir::Type{ir::Handle::List}) {
      const auto address = from_number<std::uintptr_t>(call.shape.inputs[at].value());
      *variable<pc::List*>(id) = reinterpret_cast<pc::List*>(address);  // NOLINT(performance-no-int-to-ptr)
      continue;
    }
    set(id, call.shape.inputs[at].value());
  }

  const bool is_parallel = std::any_of(kernel.body.begin(), kernel.body.end(),
                                       [](const ir::Stmt& stmt) { return stmt.as<ir::Parallel>(); });
  for (std::size_t at = 0; at < kernel.arrays.size(); ++at) {
    const ir::Array& array = kernel.arrays[at];
    runtime::Array& held =
        call.arrays[at]
            ? *call.arrays[at]
            : *own_arrays_.emplace_back(std::make_unique<runtime::Array>(array.storage, array.shape));
    Memory& memory = memories_.emplace_back(
        Memory{static_cast<ir::ArrayId>(at),
               held.on_host(call.arrays[at] ? runtime::access_for(array) : runtime::Access::Write).data()});
    for (std::size_t element = 0; element < array.values.size(); ++element) {
      if (!store_element(array.storage, memory.elements, element, array.values[element])) {
        fail(percuda::Code::Internal, "a table's value does not fit");
      }
    }
    if (!is_parallel || kernel.is_race_free || kernel.is_block_level() ||
        array.sharing != ir::Sharing::Unproved)
      continue;
    memory.is_watched = true;
    try {
      memory.touches.resize(held.size());
    } catch (const std::bad_alloc&) {
      fail(percuda::Code::Memory, kernel.span, "out of memory for watching " + array.name + " for races");
    }
  }
}

void Machine::set(ir::VariableId id, Number number) {
  with_primitive(std::get<ir::Primitive>(kernel_[id].type), [&]<class Value>(std::type_identity<Value>) {
    *variable<Value>(id) = from_number<Value>(number);
  });
}

std::span<std::byte> Machine::bytes_of(ir::VariableId id) {
  return with_type(kernel_[id].type, [&]<class Value>(std::type_identity<Value>) {
    return std::as_writable_bytes(std::span(variable<Value>(id), 1));
  });
}

void Machine::fail_rounding_guard() const {
  if (!call_.has_failed_guard())
    call_.end_with(ir::describe_fault(ir::rounding_fault(kernel_.span), {}, 0, {}));
}

void Machine::fail_unchecked(Span access) {
  fail(percuda::Code::Internal, access,
       "internal error: this access is out of bounds, and no check caught it");
}

void Machine::record(Memory& memory, std::int64_t offset, ir::Touch touch) {
  if (threads) return threads->touch(memory.id, offset, touch);
  touch.cell = cell.value();
  ir::Touch& first = memory.touches[offset];
  if (!ir::record_touch(first, touch)) ir::fail_race(kernel_, call_.shape, memory.id, offset, first, touch);
}

}  // namespace percuda::interp
