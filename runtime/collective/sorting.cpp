#include <algorithm>
#include <array>
#include <atomic>
#include <numeric>
#include <utility>
#include <vector>

#include "runtime/collective/device_code.hpp"
#include "runtime/collective/parts.hpp"
#include "runtime/collective/primitives.hpp"
#include "runtime/collective/sort_keys.hpp"
#include "runtime/devices/buffer.hpp"
#include "runtime/devices/device.hpp"
#include "runtime/threads/threads.hpp"

namespace percuda::collective {
namespace {

using pc::sort::Coding;
using pc::sort::digits;
using pc::sort::Pass;
using runtime::Access;

template <class Key>
Coding<Key> coding_for(Storage storage, Order order) {
  constexpr Key sign = Coding<Key>::sign;
  constexpr auto all = static_cast<Key>(~Key{});
  const Key reversal = order == Order::Descending ? all : 0;
  if (info(storage).is_integer) {
    const Key flips = (info(storage).least < 0 ? sign : 0) ^ reversal;
    return {flips, flips, all, 0, 0};
  }
  constexpr std::array fraction_bits_by_size{0, 10, 23, 0, 52};
  constexpr int fraction_bits = fraction_bits_by_size[sizeof(Key) / 2];
  const auto infinity = static_cast<Key>((pc::u64{sign} - 1) >> fraction_bits << fraction_bits);
  Coding<Key> coding{static_cast<Key>(all ^ reversal), static_cast<Key>(sign ^ reversal), infinity, 0, 0};
  coding.minus_zero = coding.key(sign);
  coding.zero = coding.key(0);
  return coding;
}

// A place where all keys have the same digit needs no pass. There is one pass at least, to copy the values.
std::vector<Pass> passes_for(int first_place, int places, FunctionRef<bool(int)> digits_differ) {
  std::vector<Pass> passes;
  for (int place = first_place; place < places; ++place) {
    if (digits_differ(place)) passes.push_back({place, false, false});
  }
  if (passes.empty()) passes.push_back({first_place, false, false});
  passes.front().reads_bits = true;
  passes.back().writes_bits = true;
  return passes;
}

// Passes go back and forth between two arrays, of which the first gets the last pass.
class Shuttle {
 public:
  Shuttle(runtime::Array& values, std::size_t passes)
      : source_(&values),
        arrays_{new_list(values.storage(), values.size()),
                new_list(values.storage(), passes > 1 ? values.size() : 0)},
        passes_left_(passes) {}

  // The source and the target of the next pass.
  std::pair<runtime::Array&, runtime::Array&> next() {
    runtime::Array& target = *arrays_.at(--passes_left_ % 2);
    return {*std::exchange(source_, &target), target};
  }
  // So that memory does not run out while a pass is running.
  void allocate_on(devices::Device& device) const {
    for (const runtime::ArrayPtr& array : arrays_) array->on_device(device, Access::Overwrite);
  }
  const runtime::ArrayPtr& result() const { return arrays_[0]; }

 private:
  runtime::Array* source_;
  std::array<runtime::ArrayPtr, 2> arrays_;
  std::size_t passes_left_;
};

// Each thread counts the digits of its own share, and then knows where its keys go.
template <class Key>
void distribute_on_host(const Key* source, Key* target, std::size_t size, Coding<Key> coding, Pass pass) {
  constexpr std::size_t least_share = std::size_t{1} << 15;
  const std::size_t share = std::max(least_share, parts_of(size, threads::count()));
  const auto key_at = [=](std::size_t at) { return pass.reads_bits ? coding.key(source[at]) : source[at]; };
  std::vector<std::array<std::size_t, digits>> places(parts_of(size, share));
  threads::for_each_chunk(size, share, [&](std::size_t begin, std::size_t end, int) {
    std::array<std::size_t, digits> counts{};
    for (std::size_t at = begin; at < end; ++at) ++counts[coding.digit(key_at(at), pass.place)];
    places[begin / share] = counts;
  });
  std::size_t next = 0;
  for (int digit = 0; digit < digits; ++digit) {
    for (auto& counts : places) next += std::exchange(counts[digit], next);
  }
  threads::for_each_chunk(size, share, [&](std::size_t begin, std::size_t end, int) {
    std::array<std::size_t, digits> own = places[begin / share];
    for (std::size_t at = begin; at < end; ++at) {
      const Key key = key_at(at);
      target[own[coding.digit(key, pass.place)]++] = pass.writes_bits ? coding.bits(key) : key;
    }
  });
}

template <class Key>
std::optional<runtime::ArrayPtr> sort_on_host(runtime::Array& values, Coding<Key> coding, int first_place) {
  constexpr std::int64_t keys_of_chunk = 1 << 16;
  const Key* const numbers = elements_of<Key>(values, Access::Read);
  std::atomic<pc::u64> varying_bits = 0;
  std::atomic<bool> has_nan = false;
  threads::for_each_chunk(values.size(), keys_of_chunk, [&](std::size_t begin, std::size_t end, int) {
    pc::u64 varying = 0;
    for (std::size_t at = begin; at < end; ++at) {
      varying |= coding.rank(coding.key(numbers[at])) ^ coding.rank(coding.key(numbers[0]));
      if (coding.is_nan(numbers[at])) has_nan = true;
    }
    varying_bits |= varying;
  });
  if (has_nan) return std::nullopt;

  const std::vector<Pass> passes = passes_for(first_place, sizeof(Key), [&](int place) {
    return (varying_bits >> place * pc::sort::digit_bits) % digits != 0;
  });
  Shuttle shuttle(values, passes.size());
  for (const Pass pass : passes) {
    const auto [source, target] = shuttle.next();
    distribute_on_host(elements_of<Key>(source, Access::Read), elements_of<Key>(target, Access::Overwrite),
                       values.size(), coding, pass);
  }
  return shuttle.result();
}

template <class Key>
std::optional<runtime::ArrayPtr> sort_on_device(runtime::Array& values, Coding<Key> coding, int first_place,
                                                Place place) {
  constexpr int counting_blocks_of_multiprocessor = 4;
  devices::Device& device = *place.device;
  const std::size_t size = values.size();
  const std::size_t count_bytes = size + pc::sort::tile < std::size_t{1} << 30 ? 4 : 8;
  const std::string code = sort_code(sizeof(Key), count_bytes);
  const auto tiles = static_cast<unsigned>(parts_of(size, pc::sort::tile));

  std::array<pc::u64, sizeof(Key) * digits + 1> census{};
  const devices::DeviceBuffer table(device, sizeof census);
  const unsigned most_blocks = counting_blocks_of_multiprocessor * device.properties().multiprocessors;
  const devices::DevicePointer numbers = values.on_device(device, Access::Read);
  device.enqueue_fill(table.pointer(), std::byte{0}, sizeof census, place.stream);
  device.resident_code()
      .function(code, "count_digits")
      .launch_with({{std::min(tiles, most_blocks)}, {pc::sort::threads}, place.stream}, numbers, size, coding,
                   table.pointer());
  device.synchronize(place.stream);
  device.copy_to_host(std::as_writable_bytes(std::span(census)), table.pointer());
  if (census.back() != 0) return std::nullopt;

  const std::vector<Pass> passes = passes_for(first_place, sizeof(Key), [&](int at) {
    return *std::max_element(&census[at * digits], &census[(at + 1) * digits]) != size;
  });
  for (std::size_t row = 0; row + 1 < census.size(); row += digits) {
    std::exclusive_scan(&census[row], &census[row + digits], &census[row], pc::u64{0});
  }
  device.copy_to_device(table.pointer(), std::as_bytes(std::span(census)));

  const devices::Function& distribute = device.resident_code().function(code, "distribute");
  const std::size_t board_bytes = (tiles + std::size_t{1}) * digits * count_bytes;
  const devices::DeviceBuffer board(device, board_bytes);
  Shuttle shuttle(values, passes.size());
  shuttle.allocate_on(device);
  for (const Pass pass : passes) {
    const auto [source, target] = shuttle.next();
    device.enqueue_fill(board.pointer(), std::byte{0}, board_bytes, place.stream);
    distribute.launch_with({{tiles}, {pc::sort::threads}, place.stream},
                           source.on_device(device, Access::Read),
                           target.on_device(device, Access::Overwrite), size, coding, pass,
                           table.pointer() + pass.place * digits * sizeof(pc::u64), board.pointer());
  }
  device.synchronize(place.stream);
  return shuttle.result();
}

template <class Key>
std::optional<runtime::ArrayPtr> sort_as(runtime::Array& values, Order order, Place place,
                                         int first_place = 0) {
  const Coding<Key> coding = coding_for<Key>(values.storage(), order);
  return place.device ? sort_on_device(values, coding, first_place, place)
                      : sort_on_host(values, coding, first_place);
}

}  // namespace

std::optional<runtime::ArrayPtr> sorted(runtime::Array& values, Order order, Place place) {
  if (values.size() == 0) return new_list(values.storage(), 0);
  switch (info(values.storage()).bytes) {
    case 1: return sort_as<pc::u8>(values, order, place);
    case 2: return sort_as<pc::u16>(values, order, place);
    case 4: return sort_as<pc::u32>(values, order, place);
    case 8: return sort_as<pc::u64>(values, order, place);
    default: return std::nullopt;
  }
}

runtime::ArrayPtr sorted_by_high_bytes(runtime::Array& keys, int low_bytes, Place place) {
  return sort_as<pc::u64>(keys, Order::Ascending, place, low_bytes).value();
}

}  // namespace percuda::collective
