// Conversion goes through a block of wide numbers, integers or doubles. That takes one tight loop for each
// storage on either side, and not one for each pair.

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "runtime/array/array.hpp"
#include "src/support/deadline.hpp"
#include "src/support/diagnostic.hpp"

namespace percuda::runtime {
namespace {

constexpr std::size_t conversion_block = 512;

template <class Element>
constexpr bool holds_fractions = std::is_floating_point_v<Element> || std::is_same_v<Element, pc::Half>;

double to_double(double value) { return value; }

// The 128-bit conversions are library calls, which nearly every value can do without.
double to_double(Int128 value) {
  const auto narrow = static_cast<std::int64_t>(value);
  return narrow == value ? static_cast<double>(narrow) : static_cast<double>(value);
}

Int128 truncated(Int128 value) { return value; }

// What is too large, or no number, becomes an integer that fits no storage.
Int128 truncated(double value) {
  if (std::fabs(value) < 0x1p63) return static_cast<std::int64_t>(value);
  return std::fabs(value) <= 0x1p64 ? static_cast<Int128>(value) : greatest_integer + 1;
}

template <class Wide>
void widen(Storage storage, const std::byte* elements, std::span<Wide> block) {
  with_element_type(storage, [&]<class Element>(std::type_identity<Element>) {
    if constexpr (holds_fractions<Element> == holds_fractions<Wide>) {
      const auto* source = reinterpret_cast<const Element*>(elements);
      for (Wide& value : block) value = static_cast<Wide>(*source++);
    }
  });
}

// Returns how many it stored before one that does not fit.
template <class Wide>
std::size_t narrow(Storage storage, std::byte* elements, std::span<const Wide> block) {
  const StorageInfo limits = info(storage);
  return with_element_type(storage, [&]<class Element>(std::type_identity<Element>) {
    auto* target = reinterpret_cast<Element*>(elements);
    for (std::size_t index = 0; index < block.size(); ++index) {
      if constexpr (holds_fractions<Element>) {
        target[index] = static_cast<Element>(to_double(block[index]));
      } else {
        const Int128 whole = truncated(block[index]);
        if (whole < limits.least || whole > limits.greatest) return index;
        target[index] = static_cast<Element>(whole);
      }
    }
    return block.size();
  });
}

// Returns the index of the first element that does not fit, or else the size.
template <class Wide>
std::size_t convert_elements(Array& from, Array& to) {
  const std::byte* source = from.on_host(Access::Read).data();
  std::byte* target = to.on_host(Access::Overwrite).data();
  std::array<Wide, conversion_block> wide;
  for (std::size_t first = 0; first < from.size(); first += wide.size()) {
    Deadline::poll();
    const std::span block(wide.data(), std::min(wide.size(), from.size() - first));
    widen<Wide>(from.storage(), source + first * info(from.storage()).bytes, block);
    const std::size_t stored = narrow<Wide>(to.storage(), target + first * info(to.storage()).bytes, block);
    if (stored < block.size()) return first + stored;
  }
  return from.size();
}

std::string spell_subscripts(const Shape& shape, std::size_t index) {
  std::string text;
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    const auto extent = static_cast<std::size_t>(shape[axis]);
    text.insert(0, fmt::format("[{}]", index % extent));
    index /= extent;
  }
  return text;
}

}  // namespace

ArrayPtr Array::converted(Storage storage) {
  if (storage == storage_) return copy();
  auto result = std::make_shared<Array>(storage, shape_);
  const std::size_t stored = info(storage_).is_integer ? convert_elements<Int128>(*this, *result)
                                                       : convert_elements<double>(*this, *result);
  if (stored == size_) return result;
  const Number misfit = load_element(storage_, on_host(Access::Read).data(), stored);
  fail(Code::DoesNotFit,
       fmt::format("{}, in element {}", does_not_fit_message(storage, to_perl_string(misfit)),
                   spell_subscripts(shape_, stored)));
}

}  // namespace percuda::runtime
