#pragma once

// Whole-array operations that no grid kernel can express. Each takes its array as one flat list, leaves it
// unchanged, and gives a new one of rank 1, with the same bits wherever it runs. Nothing comes back if the
// answer might not be perl's, and the caller's serial code must then find it.

#include <optional>

#include "runtime/array/array.hpp"
#include "runtime/devices/device.hpp"
#include "src/support/number.hpp"

namespace percuda::collective {

// Where an operation runs: on a GPU, or with none on the processor's cores. It has ended when it returns.
struct Place {
  Place() = default;
  // The kernels need warps, and blocks that wait for each other. For any other device the cores do the work.
  Place(devices::Device* wanted, devices::Stream on = devices::Stream::Default)
      : device(wanted && wanted->properties().has_warps ? wanted : nullptr), stream(on) {}

  devices::Device* device = nullptr;
  devices::Stream stream = devices::Stream::Default;
};

// Whether an element's sum has the element itself in it.
enum class Scan { Inclusive, Exclusive };

// How fractions are added: with the serial loop's bits, or sooner, by a tree that is fixed by the length.
enum class Rounding { Serial, Tree };

struct PrefixSums {
  runtime::ArrayPtr sums;  // F64 if the values or the start are fractions, else I64.
  Number total;            // Of the start and all the values: the last inclusive sum.
};

// Nothing if an integer or a sum of integers leaves I64, or if the storage is I128.
std::optional<PrefixSums> prefix_sums(runtime::Array& values, Number start, Scan scan, Place place,
                                      Rounding rounding = Rounding::Serial);

// Some neighbouring elements of an array.
struct Stretch {
  runtime::Array& array;
  std::size_t first;
  std::size_t length;

  std::size_t offset() const { return first * info(array.storage()).bytes; }
  runtime::Access access_to_fill() const {
    return length == array.size() ? runtime::Access::Overwrite : runtime::Access::Write;
  }
};

Storage storage_of_sums(Storage values, Number start);
// The same into an array of that storage, which may be that of the values; gives the total. After an
// overflow the sums are unspecified.
Scalar put_prefix_sums(Stretch values, Number start, Scan scan, Stretch sums, Place place,
                       Rounding rounding = Rounding::Serial);

enum class Order { Ascending, Descending };

// Stable, in the values' own storage. Nothing if one is NaN, or if the storage is I128.
std::optional<runtime::ArrayPtr> sorted(runtime::Array& values, Order order, Place place);
// Stable and ascending, for some U64 keys, of which that many low bytes only come along.
runtime::ArrayPtr sorted_by_high_bytes(runtime::Array& keys, int low_bytes, Place place);

}  // namespace percuda::collective
