#include "runtime/collective/ordered_folds.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <span>
#include <vector>

#include "runtime/collective/device_code.hpp"
#include "runtime/collective/host_sum.hpp"
#include "runtime/collective/parts.hpp"
#include "runtime/collective/segments.hpp"
#include "runtime/devices/buffer.hpp"
#include "runtime/devices/device.hpp"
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

// A stable partition of the terms by element, so that each thread can update its own. Every chunk is
// partitioned by itself, while it is in one core's cache.
class Buckets {
 public:
  static constexpr std::size_t count = 32;
  static constexpr std::size_t terms_of_chunk = 1 << 14;

  Buckets(std::span<pc::u64> keys, double* terms) : starts_(parts_of(keys.size(), terms_of_chunk)) {
    threads::for_each_chunk(
        keys.size(), terms_of_chunk,
        [&](std::size_t begin, std::size_t end, int) {
          partition(keys.subspan(begin, end - begin), terms + begin, starts_[begin / terms_of_chunk]);
        },
        threads::Dealing::ByThread);
  }

  // Gives `visit` each range of the bucket's terms, in their order.
  void for_each_range(std::size_t bucket, FunctionRef<void(std::size_t, std::size_t)> visit) const {
    for (std::size_t chunk = 0; chunk < starts_.size(); ++chunk)
      visit(chunk * terms_of_chunk + starts_[chunk][bucket],
            chunk * terms_of_chunk + starts_[chunk][bucket + 1]);
  }

 private:
  using Starts = std::array<std::uint32_t, count + 1>;

  // Neighbouring elements share a cache line.
  static std::size_t bucket_of(pc::u64 key) { return pc::ordered::offset_in(key) / 8 % count; }

  static void partition(std::span<pc::u64> keys, double* terms, Starts& starts) {
    const std::vector<pc::u64> old_keys(keys.begin(), keys.end());
    const std::vector<double> old_terms(terms, terms + keys.size());
    Starts next{};
    for (const pc::u64 key : keys) ++next[bucket_of(key)];
    std::exclusive_scan(next.begin(), next.end(), next.begin(), 0U);
    starts = next;
    for (std::size_t at = 0; at < keys.size(); ++at) {
      const std::uint32_t place = next[bucket_of(old_keys[at])]++;
      keys[place] = old_keys[at];
      terms[place] = old_terms[at];
    }
  }

  std::vector<Starts> starts_;  // By chunk.
};

void fold_by_key_on_host(std::span<pc::u64> keys, double* terms, Update update, runtime::Array& target) {
  // A partition costs several times as much as the updates do.
  constexpr int fewest_threads = 4;
  constexpr std::size_t fewest_elements = 32;
  const std::size_t size = target.size();
  const bool is_parallel = threads::count() >= fewest_threads && size >= fewest_elements &&
                           keys.size() >= fewest_threads * Buckets::terms_of_chunk;
  with_step(update, target, [&](auto* elements, auto step) {
    const auto fold = [=](std::size_t begin, std::size_t end) {
      for (std::size_t at = begin; at < end; ++at) {
        const pc::u64 offset = pc::ordered::offset_in(keys[at]);
        if (offset < size) elements[offset] = step(elements[offset], terms[at]);
      }
    };
    if (!is_parallel) return fold(0, keys.size());
    const Buckets buckets(keys, terms);
    threads::for_each_chunk(Buckets::count, 1, [&](std::size_t begin, std::size_t end, int) {
      for (std::size_t bucket = begin; bucket < end; ++bucket) buckets.for_each_range(bucket, fold);
    });
  });
}

void fold_by_key_on_device(runtime::Array& unsorted, runtime::Array& terms, std::size_t count, Update update,
                           runtime::Array& target, Place place) {
  constexpr unsigned threads = 128;
  constexpr std::size_t shortest_long_segment = 1 << 15;
  devices::Device& device = *place.device;
  runtime::Array used(Storage::U64, {static_cast<std::int64_t>(count)},
                      runtime::DeviceLoan{device, unsorted.on_device(device, Access::Read)});
  const runtime::ArrayPtr sorted = sorted_by_high_bytes(used, pc::ordered::position_bits / 8, place);
  const runtime::ArrayPtr gathered = new_list(Storage::F64, count);
  const devices::DevicePointer keys = sorted->on_device(device, Access::Read);
  const devices::DevicePointer in_order = gathered->on_device(device, Access::Overwrite);
  const devices::DevicePointer elements = target.on_device(device, Access::Write);
  pc::ordered::LongSegments listed;
  const devices::DeviceBuffer list(device, sizeof listed);
  const std::size_t long_length =
      has_parallel_sum(update, target.storage())
          ? std::max<std::size_t>(shortest_long_segment, count / pc::ordered::LongSegments::most + 1)
          : count + 1;

  const std::string code = segmented_fold_code(target.storage(), update.is_single, update.operation);
  const devices::Launch launch{{static_cast<unsigned>(parts_of(count, threads))}, {threads}, place.stream};
  device.enqueue_fill(list.pointer(), std::byte{0}, sizeof listed, place.stream);
  device.resident_code()
      .function(code, "gather_terms")
      .launch_with(launch, keys, count, terms.on_device(device, Access::Read), in_order);
  device.resident_code()
      .function(code, "fold_segments")
      .launch_with(launch, keys, count, in_order, elements, target.size(), long_length, list.pointer());
  device.synchronize(place.stream);
  device.copy_to_host(std::as_writable_bytes(std::span(&listed, 1)), list.pointer());
  for (const auto& [offset, first, length] : std::span(listed.segments).first(listed.count))
    sum_in_order({*gathered, first, length}, target, offset, update.is_single, place);
}

}  // namespace

// One core takes a chain of dependent steps several times as fast as a GPU.
void fold_in_order(Stretch terms, Update update, runtime::Array& target, std::size_t offset, Place place) {
  if (has_parallel_sum(update, target.storage()))
    return sum_in_order(terms, target, offset, update.is_single, place);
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
  fold_by_key_on_host({elements_of<pc::u64>(keys, Access::Write), count},
                      elements_of<double>(terms, Access::Write), update, target);
}

}  // namespace percuda::collective
