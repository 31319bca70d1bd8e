#include "src/percudac/perl_data.hpp"

#include <algorithm>

#include "runtime/data/array_view.hpp"
#include "runtime/values/lists.hpp"
#include "src/percudac/data.hpp"
#include "src/support/overloaded.hpp"

namespace percuda::cli {
namespace {

struct DataSize {
  std::size_t typed_elements = 0;
  std::size_t elements = 0;  // Of Perl arrays.
  std::size_t arrays = 0;
  std::size_t entries = 0;  // Of hashes.

  void add(const Argument& value) {
    match(
        value, [&](const runtime::ArrayPtr& array) { typed_elements += array->size(); },
        [&](const runtime::UntypedArrayPtr& array) {
          std::size_t count = 1;
          for (const std::int64_t extent : array->values->shape()) {
            arrays += count;
            count *= extent;
          }
          elements += count;
        },
        [&](const runtime::ListPtr& list) {
          ++arrays;
          elements += runtime::length_of(*list);
          if (const auto* items = std::get_if<std::vector<Argument>>(&list->items)) add(*items);
        },
        [&](const runtime::HashPtr& hash) {
          ++arrays;
          entries += hash->entries.size();
          for (const auto& entry : hash->entries) add(entry.second);
        },
        [](const auto&) {});
  }

  void add(std::span<const Argument> values) {
    for (const Argument& value : values) add(value);
  }
};

// Nanoseconds for an element, an array and an entry of a hash.
struct ScalarCosts {
  double element;
  double array;
  double entry;

  double seconds_for(const DataSize& size) const {
    const auto total = [](double each, std::size_t count) {
      return each * static_cast<double>(count) * 1e-9;
    };
    return total(element, size.elements) + total(array, size.arrays) + total(entry, size.entries);
  }
};

// Those for reading and changing an element are from tests/bench/perl_calls.pl. The others are rough.
constexpr ScalarCosts reading{1.4, 20, 50};
constexpr ScalarCosts changing{3, 20, 50};
constexpr ScalarCosts making{30, 100, 300};

}  // namespace

std::size_t count_elements(std::span<const Argument> values) {
  DataSize size;
  size.add(values);
  return size.typed_elements + size.elements + size.entries;
}

std::size_t count_perl_elements(std::span<const Argument> values) {
  DataSize size;
  size.add(values);
  return size.elements + size.entries;
}

double seconds_on_perl_scalars(std::span<const Argument> arguments, const Results& results) {
  DataSize read;
  DataSize made;
  read.add(arguments);
  made.add(results.report.returned);
  double seconds = reading.seconds_for(read) + making.seconds_for(made);
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    if (!results.is_result(index)) continue;
    DataSize before;
    DataSize after;
    before.add(arguments[index]);
    after.add(results.arguments[index]);
    seconds +=
        changing.seconds_for(before) + std::max(making.seconds_for(after) - making.seconds_for(before), 0.0);
  }
  return seconds;
}

}  // namespace percuda::cli
