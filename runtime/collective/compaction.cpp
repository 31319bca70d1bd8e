// Counts the flags of each stretch, finds where each stretch's values go by a prefix sum, and copies them
// there.

#include <algorithm>
#include <cstring>

#include "runtime/collective/device_code.hpp"
#include "runtime/collective/parts.hpp"
#include "runtime/collective/primitives.hpp"
#include "runtime/cuda/resident_code.hpp"
#include "runtime/cuda/stream.hpp"
#include "runtime/threads/threads.hpp"
#include "src/support/diagnostic.hpp"

namespace percuda::collective {
namespace {

using runtime::Access;

PrefixSums starts_of(runtime::Array& counts, Place place) {
  return prefix_sums(counts, Number::integer(0), Scan::Exclusive, place).value();
}

void for_each_stretch(std::size_t size, FunctionRef<void(std::size_t, std::size_t, std::size_t)> visit) {
  constexpr std::int64_t stretches_of_chunk = 32;
  threads::for_each_chunk(parts_of(size, compaction_stretch), stretches_of_chunk,
                          [&](std::size_t begin, std::size_t end, int) {
                            for (std::size_t number = begin; number < end; ++number) {
                              const std::size_t first = number * compaction_stretch;
                              visit(number, first, std::min(first + compaction_stretch, size));
                            }
                          });
}

// Each value is copied and the next may overwrite it, as a branch on the flag would be guessed wrong.
template <class Element>
void keep_flagged(const std::uint8_t* flags, const Element* values, Element* kept, std::int64_t count) {
  for (const Element* const end = kept + count; kept != end; kept += *flags++ != 0) *kept = *values++;
}

runtime::ArrayPtr compact_on_host(runtime::Array& values, runtime::Array& flag_array,
                                  runtime::Array& count_array) {
  const auto* const flags = elements_of<std::uint8_t>(flag_array, Access::Read);
  auto* const counts = elements_of<std::int64_t>(count_array, Access::Overwrite);
  for_each_stretch(values.size(), [&](std::size_t number, std::size_t first, std::size_t end) {
    counts[number] = std::count_if(flags + first, flags + end, [](std::uint8_t flag) { return flag != 0; });
  });
  const PrefixSums sums = starts_of(count_array, {});
  const auto* const starts = elements_of<std::int64_t>(*sums.sums, Access::Read);
  runtime::ArrayPtr kept = new_list(values.storage(), sums.total.as_integer());
  const std::byte* const source = values.on_host(Access::Read).data();
  std::byte* const target = kept->on_host(Access::Overwrite).data();
  for_each_stretch(values.size(), [&](std::size_t number, std::size_t first, std::size_t) {
    with_element_type(values.storage(), [&]<class Element>(std::type_identity<Element>) {
      keep_flagged(flags + first, reinterpret_cast<const Element*>(source) + first,
                   reinterpret_cast<Element*>(target) + starts[number], counts[number]);
    });
  });
  return kept;
}

runtime::ArrayPtr compact_on_device(runtime::Array& values, runtime::Array& flag_array,
                                    runtime::Array& counts, Place place) {
  constexpr unsigned warps = 8;
  cuda::Device& device = *place.device;
  const std::string code = compaction_code(info(values.storage()).bytes);
  const cuda::Launch how{{static_cast<unsigned>(parts_of(counts.size(), warps))}, {warps * 32}, place.stream};
  const cuda::DevicePointer flags = flag_array.on_device(device, Access::Read);
  const cuda::DevicePointer source = values.on_device(device, Access::Read);
  device.resident_code()
      .function(code, "count_flags")
      .launch_with(how, flags, values.size(), counts.on_device(device, Access::Overwrite));
  const PrefixSums sums = starts_of(counts, place);
  runtime::ArrayPtr kept = new_list(values.storage(), sums.total.as_integer());
  device.resident_code()
      .function(code, "keep_flagged")
      .launch_with(how, flags, values.size(), sums.sums->on_device(device, Access::Read), source,
                   kept->on_device(device, Access::Overwrite));
  cuda::synchronize(device, place.stream);
  return kept;
}

}  // namespace

runtime::ArrayPtr compacted(runtime::Array& values, runtime::Array& flags, Place place) {
  if (flags.storage() != Storage::U8 || flags.size() != values.size()) {
    fail(Code::Internal, "internal error: compaction needs one byte for each value");
  }
  if (values.size() == 0) return new_list(values.storage(), 0);
  const runtime::ArrayPtr counts = new_list(Storage::I64, parts_of(values.size(), compaction_stretch));
  return place.device ? compact_on_device(values, flags, *counts, place)
                      : compact_on_host(values, flags, *counts);
}

}  // namespace percuda::collective
