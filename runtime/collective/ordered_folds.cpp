#include "runtime/collective/ordered_folds.hpp"

#include <algorithm>
#include <span>

#include "runtime/collective/device_code.hpp"
#include "runtime/collective/host_sum.hpp"
#include "runtime/collective/parts.hpp"
#include "runtime/collective/segments.hpp"
#include "runtime/cuda/memory.hpp"
#include "runtime/cuda/resident_code.hpp"
#include "runtime/cuda/stream.hpp"
#include "runtime/threads/threads.hpp"

namespace percuda::collective {
namespace {

using pc::ordered::Operation;
using runtime::Access;

// Calls `visit` with the target's elements on the host, and the pc::ordered::Step that updates them.
template <class Visit>
void with_step(Update update, runtime::Array& target, Visit visit) {
  const auto in_precision = [&]<class Element, class Real>(Element* elements, Real) {
    using enum Operation;
    switch (update.operation) {
      case Sum: return visit(elements, pc::ordered::Step<Element, Real, Sum>{});
      case Product: return visit(elements, pc::ordered::Step<Element, Real, Product>{});
      case Least: return visit(elements, pc::ordered::Step<Element, Real, Least>{});
      case Greatest: return visit(elements, pc::ordered::Step<Element, Real, Greatest>{});
    }
  };
  const auto on = [&](auto* elements) {
    update.is_single ? in_precision(elements, 0.0F) : in_precision(elements, 0.0);
  };
  if (target.storage() == Storage::F16) return on(elements_of<pc::Half>(target, Access::Write));
  if (target.storage() == Storage::F32) return on(elements_of<float>(target, Access::Write));
  on(elements_of<double>(target, Access::Write));
}

bool has_parallel_sum(Update update, const runtime::Array& target) {
  return update.operation == Operation::Sum && target.storage() != Storage::F16;
}

// A stable partition by element.
runtime::ArrayPtr sorted_keys(runtime::Array& keys, std::size_t count, Place place) {
  constexpr int position_bytes = pc::ordered::position_bits / 8;
  const runtime::Shape shape{static_cast<std::int64_t>(count)};
  if (place.device) {
    runtime::Array used(Storage::U64, shape,
                        runtime::DeviceLoan{*place.device, keys.on_device(*place.device, Access::Read)});
    return sorted_by_high_bytes(used, position_bytes, place);
  }
  runtime::Array used(Storage::U64, shape, runtime::HostLoan{keys.on_host(Access::Read).data()});
  return sorted_by_high_bytes(used, position_bytes, place);
}

void fold_by_key_on_host(runtime::Array& unsorted, const double* terms, std::size_t count, Update update,
                         runtime::Array& target) {
  // A partition costs several times as much as the updates do.
  constexpr int fewest_threads = 6;
  constexpr std::size_t keys_of_chunk = 1 << 13;
  const bool is_parallel = threads::count() >= fewest_threads && count >= fewest_threads * keys_of_chunk;
  const runtime::ArrayPtr sorted = is_parallel ? sorted_keys(unsorted, count, {}) : nullptr;
  const pc::u64* const keys = elements_of<pc::u64>(sorted ? *sorted : unsorted, Access::Read);
  const std::size_t size = target.size();
  const auto next_segment = [&](std::size_t at) -> std::size_t {
    if (at == 0) return 0;
    const pc::u64 offset = pc::ordered::offset_in(keys[at - 1]);
    return std::ranges::upper_bound(keys + at, keys + count, offset, {}, pc::ordered::offset_in) - keys;
  };
  with_step(update, target, [&](auto* elements, auto step) {
    const auto fold = [&](std::size_t begin, std::size_t end) {
      for (std::size_t at = begin; at < end; ++at) {
        const pc::u64 offset = pc::ordered::offset_in(keys[at]);
        if (offset < size)
          elements[offset] = step(elements[offset], terms[pc::ordered::position_in(keys[at])]);
      }
    };
    if (!is_parallel) return fold(0, count);
    threads::for_each_chunk(count, keys_of_chunk, [&](std::size_t begin, std::size_t end, int) {
      fold(next_segment(begin), next_segment(end));
    });
  });
}

void fold_by_key_on_device(runtime::Array& unsorted, runtime::Array& terms, std::size_t count, Update update,
                           runtime::Array& target, Place place) {
  constexpr unsigned threads = 128;
  constexpr std::size_t shortest_long_segment = 1 << 15;
  cuda::Device& device = *place.device;
  const runtime::ArrayPtr sorted = sorted_keys(unsorted, count, place);
  const runtime::ArrayPtr gathered = new_list(Storage::F64, count);
  const cuda::DevicePointer keys = sorted->on_device(device, Access::Read);
  const cuda::DevicePointer in_order = gathered->on_device(device, Access::Overwrite);
  const cuda::DevicePointer elements = target.on_device(device, Access::Write);
  pc::ordered::LongSegments listed;
  const cuda::DeviceBuffer list(device, sizeof listed);
  const std::size_t long_length = has_parallel_sum(update, target)
                                      ? std::max<std::size_t>(shortest_long_segment, count / listed.most + 1)
                                      : count + 1;

  const std::string code = segmented_fold_code(target.storage(), update.is_single, update.operation);
  const cuda::Launch launch{{static_cast<unsigned>(parts_of(count, threads))}, {threads}, place.stream};
  cuda::enqueue_fill(device, list.pointer(), std::byte{0}, sizeof listed, place.stream);
  device.resident_code()
      .function(code, "gather_terms")
      .launch_with(launch, keys, count, terms.on_device(device, Access::Read), in_order);
  device.resident_code()
      .function(code, "fold_segments")
      .launch_with(launch, keys, count, in_order, elements, target.size(), long_length, list.pointer());
  cuda::synchronize(device, place.stream);
  cuda::copy_to_host(device, std::as_writable_bytes(std::span(&listed, 1)), list.pointer());
  for (const auto& [offset, first, length] : std::span(listed.segments).first(listed.count))
    sum_in_order({*gathered, first, length}, target, offset, update.is_single, place);
}

}  // namespace

// One core takes a chain of dependent steps several times as fast as a GPU.
void fold_in_order(Stretch terms, Update update, runtime::Array& target, std::size_t offset, Place place) {
  if (has_parallel_sum(update, target)) return sum_in_order(terms, target, offset, update.is_single, place);
  with_step(update, target, [&](auto* elements, auto step) {
    const auto fold = [&](const auto* all) {
      elements[offset] = OneThread::fold(all + terms.first, terms.length, elements[offset], step);
    };
    terms.array.storage() == Storage::F32 ? fold(elements_of<float>(terms.array, Access::Read))
                                          : fold(elements_of<double>(terms.array, Access::Read));
  });
}

void fold_by_key(runtime::Array& keys, runtime::Array& terms, std::size_t count, Update update,
                 runtime::Array& target, Place place) {
  if (count == 0) return;
  if (place.device) return fold_by_key_on_device(keys, terms, count, update, target, place);
  fold_by_key_on_host(keys, elements_of<double>(terms, Access::Read), count, update, target);
}

}  // namespace percuda::collective
