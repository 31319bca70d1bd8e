#include "runtime/loops/whole_arrays.hpp"

#include <algorithm>
#include <array>

#include "runtime/collective/primitives.hpp"
#include "runtime/cuda/driver.hpp"
#include "runtime/cuda/memory.hpp"
#include "runtime/loops/costs.hpp"

namespace percuda::loops {
namespace {

using runtime::Access;
using runtime::Array;

// Leaves the array where it is.
void read_bytes(Array& array, std::size_t offset, std::span<std::byte> bytes) {
  if (cuda::Device* device = array.resident_device()) {
    cuda::copy_to_host(*device, bytes, array.on_device(*device, Access::Read) + offset);
  } else {
    std::ranges::copy(array.on_host(Access::Read).subspan(offset, bytes.size()), bytes.begin());
  }
}

Number element_at(Array& array, std::size_t at) {
  alignas(Int128) std::array<std::byte, sizeof(Int128)> bytes{};
  const std::size_t size = info(array.storage()).bytes;
  read_bytes(array, at * size, std::span(bytes).first(size));
  return load_element(array.storage(), bytes.data(), 0);
}

std::optional<collective::Stretch> find_stretch(const BareScan::Stretch& stretch, Operands& operands,
                                                const Frame& frame, std::int64_t length) {
  const auto* lent = std::get_if<Dense>(&frame.at(stretch.array));
  const std::optional<std::int64_t> first = as_whole(evaluate(*stretch.first, operands));
  if (!lent || lent->defined || lent->holds_text || lent->values->rank() != 1 || !first || *first < 0 ||
      *first + length > lent->values->shape()[0] || lent->values->storage() == Storage::I128) {
    return std::nullopt;
  }
  return collective::Stretch{*lent->values, static_cast<std::size_t>(*first),
                             static_cast<std::size_t>(length)};
}

bool is_worth_sorting_apart(const LoopCall& call, std::int64_t length) {
  return length >= costs::least_sorted_length || (call.setting().compiled.is_eager() && length > 1);
}

cuda::Device* device_to_sort(const LoopCall& call, const Array& values) {
  const Engine engine = call.setting().engine;
  if (engine == Engine::Cpu || !is_worth_sorting_apart(call, values.shape()[0])) return nullptr;
  if (engine == Engine::Gpu) return &call.named_device();
  if (const cuda::Device* resident = values.resident_device()) return runtime::open_gpu(resident->ordinal());
  const bool repays_copies = std::cmp_greater_equal(values.size(), costs::least_length_sorted_on_gpu) &&
                             cuda::stage() == cuda::Stage::Started;
  return repays_copies ? runtime::open_gpu(call.setting().device.value_or(0)) : nullptr;
}

runtime::ArrayPtr sorted(LoopCall& call, Array& values, bool downwards) {
  const collective::Order order = downwards ? collective::Order::Descending : collective::Order::Ascending;
  runtime::ArrayPtr result;
  call.run_on(device_to_sort(call, values), {{{values, Access::Read}}}, [&](collective::Place place) {
    result = collective::sorted(values, order, place).value_or(nullptr);
  });
  return result;
}

void refill(Array& target, Array& values) {
  cuda::Device* const device = values.resident_device();
  if (device && target.has_memory_on(*device)) {
    cuda::copy_on_device(*device, target.on_device(*device, Access::Overwrite),
                         values.on_device(*device, Access::Read), values.size_in_bytes());
  } else {
    read_bytes(values, 0, target.on_host(Access::Overwrite));
  }
}

pc::Answer refill(LoopCall& call, pc::List& list, const runtime::ArrayPtr& values) {
  const auto length = static_cast<pc::i64>(values->size());
  if (!are_alike(list.holds, values->storage())) {
    call.bring_to_host(*values, Access::Read);
    if (!fits({values}, list.holds)) return pc::Answer::None;
    return pc::resize(&list, 0) && put({values}, list, 0, list.holds) ? pc::Answer::Done : pc::Answer::Failed;
  }
  const Number hole = Number::integer(pc::integer_hole);
  if (list.holds == pc::Holds::Integers &&
      (element_at(*values, 0) == hole || element_at(*values, values->size() - 1) == hole)) {
    return pc::Answer::None;
  }
  if (!pc::reserve(&list, length)) return pc::Answer::Failed;
  call.copy_from(*values, [&] {
    read_bytes(*values, 0, {reinterpret_cast<std::byte*>(list.items), values->size_in_bytes()});
  });
  list.length = length;
  return pc::Answer::Done;
}

// Null unless the operand is all of a typed array of one dimension.
Array* vector_in(const LoopCall& call, const pc::Operand& operand) {
  const std::optional<TypedView> view = call.view_of(operand);
  return view && view->whole->rank() == 1 ? view->whole.get() : nullptr;
}

}  // namespace

Scalar run_bare_scan(LoopCall& call, const BareScan& scan, Operands& operands, const Frame& frame,
                     Number start, std::int64_t trips, cuda::Device* device) {
  const auto values = find_stretch(scan.source, operands, frame, trips);
  const auto sums = find_stretch(scan.target, operands, frame, trips);
  const auto lead = scan.lead ? find_stretch(*scan.lead, operands, frame, 1) : std::nullopt;
  if (!values || !sums || (scan.lead && (!lead || start.is_true()))) return {};
  if (lead) start = element_at(lead->array, lead->first);
  const bool is_in_place = &values->array == &sums->array;
  const Storage storage = collective::storage_of_sums(values->array.storage(), start);
  // After an overflow the serial loop starts again, and needs the values.
  if (sums->array.storage() != storage || (is_in_place && storage != Storage::F64)) return {};

  const collective::Scan kind = scan.is_inclusive ? collective::Scan::Inclusive : collective::Scan::Exclusive;
  Scalar total;
  call.run_on(device, {{{values->array, Access::Read}, {sums->array, sums->access_to_fill()}}},
              [&](collective::Place place) {
                total = collective::put_prefix_sums(*values, start, kind, *sums, place,
                                                    call.setting().host.signature().fast
                                                        ? collective::Rounding::Tree
                                                        : collective::Rounding::Serial);
              });
  if (!total) throw Declined{};
  return total;
}

pc::Answer answer_sort(LoopCall& call, const Sorting& sorting) {
  const pc::Operand& target = call.operands[sort_target];
  Array* const values = vector_in(call, call.operands[sort_source]);
  Array* const typed = vector_in(call, target);
  const bool is_list = target.value.tag == pc::Tag::List && !target.has_store_rule;
  // The serial code would round the elements.
  const bool is_narrowed = call.setting().host.signature().precision != Precision::Double && values &&
                           values->storage() == Storage::F64;
  if (!values || is_narrowed || !(typed || is_worth_sorting_apart(call, values->shape()[0])) ||
      (typed ? typed->storage() != values->storage() || typed->size() != values->size() : !is_list)) {
    return pc::Answer::None;
  }
  const runtime::ArrayPtr result = sorted(call, *values, sorting.downwards);
  if (!result) return pc::Answer::None;
  call.count_loop();
  if (!typed) return refill(call, *pc::unbox_list(target.value), result);
  refill(*typed, *result);
  return pc::Answer::Done;
}

bool sort_list(LoopCall& call, pc::List& list, bool downwards) {
  if (!is_worth_sorting_apart(call, list.length) || list.holds > pc::Holds::Fractions) return false;
  const Inventory found = take_inventory(list, 1).value();
  if (found.has_undef) return false;
  const runtime::ArrayPtr result = sorted(call, *gather(list, found, found.shape, false).values, downwards);
  return result && refill(call, list, result) == pc::Answer::Done;
}

}  // namespace percuda::loops
