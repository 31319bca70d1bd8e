#include "runtime/offload/sorting.hpp"

#include "runtime/devices/device.hpp"
#include "runtime/offload/packing.hpp"

namespace percuda::offload {
namespace {

using runtime::Access;
using runtime::Array;

// Null if one is a NaN.
runtime::ArrayPtr sorted(Launcher& launcher, devices::Device* device, Array& values, bool downwards) {
  const collective::Order order = downwards ? collective::Order::Descending : collective::Order::Ascending;
  runtime::ArrayPtr result;
  launcher.run_on(device, {{{values, Access::Read}}}, [&](collective::Place place) {
    result = collective::sorted(values, order, place).value_or(nullptr);
  });
  return result;
}

void refill(Array& target, Array& values) {
  devices::Device* const device = values.resident_device();
  if (device && target.has_memory_on(*device)) {
    device->copy_on_device(target.on_device(*device, Access::Overwrite),
                           values.on_device(*device, Access::Read), values.size_in_bytes());
  } else {
    read_bytes(values, 0, target.on_host(Access::Overwrite));
  }
}

}  // namespace

bool Sorter::sort(Buffers& buffers, ir::ArrayId values, ir::ArrayId target, bool downwards) const {
  Array& source = *buffers[values];
  Array& sink = *buffers[target];
  const Appraisal appraisal = appraiser.appraise(source);
  // A list cannot hold all that a typed array can, so even a short one is sorted where it is.
  const bool suits = buffers.is_typed(target)
                         ? sink.storage() == source.storage() && sink.size() == source.size()
                         : appraisal.is_wanted;
  const runtime::ArrayPtr result = suits ? sorted(launcher, appraisal.device, source, downwards) : nullptr;
  if (!result) return false;
  if (buffers.is_typed(target)) return refill(sink, *result), true;
  buffers.replace(target, result->storage() == sink.storage() ? result : result->converted(sink.storage()));
  const Number least = buffers.peek(target, {{Number::integer(downwards ? result->size() - 1 : 0)}});
  return !least.is_integer() || least.as_integer() != pc::integer_hole;
}

bool Sorter::sort(pc::List& list, bool downwards) const {
  if (list.holds > pc::Holds::Fractions || list.length < 2) return false;
  const auto holds = static_cast<parallel::Holds>(list.holds);
  const parallel::PackedList how{.levels = {{.holds = holds}}};
  const runtime::ArrayPtr values = pack(list, how, {list.length}, false);
  const Appraisal appraisal = appraiser.appraise(*values);
  const runtime::ArrayPtr result = appraisal.is_wanted && !has_holes(*values, holds)
                                       ? sorted(launcher, appraisal.device, *values, downwards)
                                       : nullptr;
  bool is_sorted = false;
  launcher.copying([&] { is_sorted = result && unpack(*result, how, list); });
  return is_sorted;
}

}  // namespace percuda::offload
