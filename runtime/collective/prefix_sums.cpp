#include <algorithm>
#include <array>
#include <atomic>
#include <numeric>
#include <vector>

#include "runtime/collective/device_code.hpp"
#include "runtime/collective/ordered_folds.hpp"
#include "runtime/collective/parts.hpp"
#include "runtime/collective/primitives.hpp"
#include "runtime/collective/scan_tree.hpp"
#include "runtime/devices/buffer.hpp"
#include "runtime/devices/device.hpp"
#include "runtime/threads/threads.hpp"

namespace percuda::collective {
namespace {

namespace tree = pc::scan;
using runtime::Access;

// One tile's values, and what the runs before each run of it add up to.
template <class Sum>
class ScanTile {
 public:
  ScanTile(Storage storage, const std::byte* elements, std::size_t length) : length_(length) {
    with_element_type(storage, [&]<class Element>(std::type_identity<Element>) {
      if constexpr (std::is_integral_v<Element> || pc::is_fraction<Sum>) {
        std::transform(reinterpret_cast<const Element*>(elements),
                       reinterpret_cast<const Element*>(elements) + length, values_.begin(),
                       [](Element element) { return static_cast<Sum>(element); });
      }
    });
    std::fill(values_.begin() + length, values_.end(), tree::nothing<Sum>());
    for (int strip = 0; strip < tree::strips; ++strip) scan_strip(strip * tree::family);
  }

  Sum whole() const { return whole_; }

  // `sum` comes in as what is before the tile, and goes out as its last. False on an overflow.
  template <bool IsUnsigned>
  bool write(Sum& sum, Scan scan, Sum* sums) const {
    const Sum earlier_tiles = sum;
    bool fits = true;
    for (std::size_t first = 0; first < length_; first += tree::run) {
      Sum running = earlier_tiles + earlier_runs_[first / tree::run];
      for (std::size_t at = first; at < std::min(first + tree::run, length_); ++at) {
        const Sum before = running;
        fits &= tree::advance<IsUnsigned>(running, values_[at]);
        sums[at] = scan == Scan::Inclusive ? running : before;
      }
      sum = running;
    }
    return fits;
  }

 private:
  void scan_strip(int first_run) {
    std::array<Sum, tree::family> runs;
    for (int run = 0; run < tree::family; ++run) {
      const Sum* const start = &values_[(first_run + run) * tree::run];
      runs[run] = std::accumulate(start + 1, start + tree::run, *start);
    }
    for (int apart = 1; apart < tree::family; apart *= 2) {
      for (int run = tree::family - 1; run >= apart; --run) runs[run] += runs[run - apart];
    }
    earlier_runs_[first_run] = whole_;
    for (int run = 1; run < tree::family; ++run) earlier_runs_[first_run + run] = whole_ + runs[run - 1];
    whole_ += runs.back();
  }

  std::size_t length_;
  std::array<Sum, tree::tile> values_;
  std::array<Sum, tree::tile / tree::run> earlier_runs_;
  Sum whole_ = tree::nothing<Sum>();
};

template <class Sum>
Sum elder_siblings(const std::vector<Sum>& level, std::size_t place) {
  std::array<Sum, tree::family> sums;
  sums.fill(tree::nothing<Sum>());
  std::copy(level.begin() + (place - place % tree::family), level.begin() + place, sums.begin());
  for (int apart = 1; apart < tree::family; apart *= 2) {
    for (int at = 0; at < tree::family; at += 2 * apart) sums[at] += sums[at + apart];
  }
  return sums[0];
}

// The sums of the tiles, then those of their whole families, and so on.
template <class Sum>
std::array<std::vector<Sum>, tree::levels> with_families(std::vector<Sum> tiles) {
  std::array<std::vector<Sum>, tree::levels> levels{std::move(tiles)};
  for (int level = 1; level < tree::levels; ++level) {
    const std::vector<Sum>& below = levels[level - 1];
    for (std::size_t youngest = tree::family - 1; youngest < below.size(); youngest += tree::family) {
      levels[level].push_back(below[youngest] + elder_siblings(below, youngest));
    }
  }
  return levels;
}

template <class Sum>
tree::Outcome<Sum> scan_on_host(Stretch values, Sum start, Scan scan, Stretch result) {
  constexpr std::int64_t tiles_of_chunk = 8;
  const std::byte* const elements = values.array.on_host(Access::Read).data() + values.offset();
  Sum* const sums = elements_of<Sum>(result.array, result.access_to_fill()) + result.first;
  const std::size_t tiles = parts_of(values.length, tree::tile);
  const auto for_each_tile = [&](FunctionRef<void(std::size_t, const ScanTile<Sum>&)> visit) {
    threads::for_each_chunk(tiles, tiles_of_chunk, [&](std::size_t begin, std::size_t end, int) {
      for (std::size_t place = begin; place < end; ++place) {
        const std::size_t first = place * tree::tile;
        visit(place, {values.array.storage(), elements + first * info(values.array.storage()).bytes,
                      std::min<std::size_t>(tree::tile, values.length - first)});
      }
    });
  };

  std::vector<Sum> wholes(tiles);
  for_each_tile([&](std::size_t place, const ScanTile<Sum>& tile) { wholes[place] = tile.whole(); });
  const auto levels = with_families(std::move(wholes));
  Sum total{};
  std::atomic<bool> overflowed = false;
  for_each_tile([&](std::size_t place, const ScanTile<Sum>& tile) {
    Sum sum = start;
    for (int level = tree::levels; level-- > 0;) {
      sum += elder_siblings(levels[level], place >> level * tree::family_bits);
    }
    Sum* const target = sums + place * tree::tile;
    const bool fits = values.array.storage() == Storage::U64 ? tile.template write<true>(sum, scan, target)
                                                             : tile.template write<false>(sum, scan, target);
    if (!fits) overflowed = true;
    if (place + 1 == tiles) total = sum;
  });
  return {total, overflowed};
}

template <class Sum>
tree::Outcome<Sum> scan_on_device(Stretch values, Sum start, Scan scan, Stretch result, Place place) {
  devices::Device& device = *place.device;
  const devices::Function& function =
      device.resident_code().function(scan_code(values.array.storage(), pc::is_fraction<Sum>), "prefix_sums");
  const devices::DevicePointer source = values.array.on_device(device, Access::Read) + values.offset();
  const devices::DevicePointer target =
      result.array.on_device(device, result.access_to_fill()) + result.offset();
  const auto tiles = static_cast<unsigned>(parts_of(values.length, tree::tile));
  tree::Outcome<Sum> outcome{};
  const std::size_t bytes = sizeof outcome * (1 + 2 * std::size_t{tiles});
  const devices::DeviceBuffer board(device, bytes);
  device.enqueue_fill(board.pointer(), std::byte{0}, bytes, place.stream);
  function.launch_with({{tiles}, {tree::tile / tree::run}, place.stream}, source, target, values.length,
                       start, scan == Scan::Inclusive, board.pointer());
  device.synchronize(place.stream);
  device.copy_to_host(std::as_writable_bytes(std::span(&outcome, 1)), board.pointer());
  return outcome;
}

template <class Sum>
tree::Outcome<Sum> scan_into(Stretch values, Sum start, Scan scan, Stretch result, Place place) {
  if (values.length == 0) return {start};
  return place.device ? scan_on_device(values, start, scan, result, place)
                      : scan_on_host(values, start, scan, result);
}

}  // namespace

Storage storage_of_sums(Storage values, Number start) {
  return info(values).is_integer && start.is_integer() ? Storage::I64 : Storage::F64;
}

Scalar put_prefix_sums(Stretch values, Number start, Scan scan, Stretch sums, Place place,
                       Rounding rounding) {
  const Storage storage = values.array.storage();
  if (storage == Storage::I128) return {};
  if (sums.array.storage() == Storage::F64 && rounding == Rounding::Serial) {
    const runtime::ArrayPtr doubles =
        storage == Storage::F32 || storage == Storage::F64 ? nullptr : values.array.converted(Storage::F64);
    return Number::fraction(
        prefix_sums_in_order({doubles ? *doubles : values.array, values.first, values.length},
                             start.as_double(), scan, sums, place));
  }
  if (sums.array.storage() == Storage::F64)
    return Number::fraction(scan_into(values, start.as_double(), scan, sums, place).total);
  if (start.as_integer() > INT64_MAX) return {};
  const auto outcome = scan_into(values, static_cast<pc::u64>(start.as_integer()), scan, sums, place);
  return outcome.overflowed ? Scalar{} : Number::integer(static_cast<std::int64_t>(outcome.total));
}

std::optional<PrefixSums> prefix_sums(runtime::Array& values, Number start, Scan scan, Place place,
                                      Rounding rounding) {
  const std::size_t size = values.size();
  const runtime::ArrayPtr sums = new_list(storage_of_sums(values.storage(), start), size);
  const Scalar total = put_prefix_sums({values, 0, size}, start, scan, {*sums, 0, size}, place, rounding);
  return total ? std::optional(PrefixSums{sums, *total}) : std::nullopt;
}

}  // namespace percuda::collective
