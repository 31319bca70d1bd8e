#include "src/support/storage.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <cstring>

#include "src/prelude/boxed.hpp"

namespace percuda {
namespace {

constexpr std::array<StorageInfo, 12> storages{{
    {"c", "i8", 1, true, INT8_MIN, INT8_MAX},
    {"C", "u8", 1, true, 0, UINT8_MAX},
    {"s", "i16", 2, true, INT16_MIN, INT16_MAX},
    {"S", "u16", 2, true, 0, UINT16_MAX},
    {"i", "i32", 4, true, INT32_MIN, INT32_MAX},
    {"I", "u32", 4, true, 0, UINT32_MAX},
    {"q", "i64", 8, true, INT64_MIN, INT64_MAX},
    {"Q", "u64", 8, true, 0, UINT64_MAX},
    {"integer", "i128", 16, true, least_integer, greatest_integer},
    {"f16", "Half", 2, false, 0, 0},
    {"f", "float", 4, false, 0, 0},
    {"d", "double", 8, false, 0, 0},
}};

template <class Element>
constexpr bool is_fraction = std::is_floating_point_v<Element> || std::is_same_v<Element, pc::Half>;

}  // namespace

const StorageInfo& info(Storage storage) { return storages.at(static_cast<std::size_t>(storage)); }

std::optional<Storage> storage_from_letter(std::string_view letter) {
  if (letter == "l") return Storage::I32;
  if (letter == "L") return Storage::U32;
  for (std::size_t index = 0; index < storages.size(); ++index) {
    const auto storage = static_cast<Storage>(index);
    if (storage != Storage::I128 && info(storage).letter == letter) return storage;
  }
  return std::nullopt;
}

std::optional<Number> as_stored(Storage storage, Number value) {
  if (storage == Storage::F64) return Number::fraction(value.as_double());
  if (storage == Storage::F32) return Number::fraction(static_cast<float>(value.as_double()));
  if (storage == Storage::F16) return Number::fraction(static_cast<double>(pc::Half(value.as_double())));
  if (!value.is_integer()) {
    if (!(std::fabs(value.as_double()) <= 0x1p64)) return std::nullopt;
    value = Number::integer(static_cast<Int128>(value.as_double()));
  }
  const StorageInfo& limits = info(storage);
  if (value.as_integer() < limits.least || value.as_integer() > limits.greatest) return std::nullopt;
  return value;
}

std::string does_not_fit_message(Storage storage, std::string_view value) {
  const StorageInfo& limits = info(storage);
  return fmt::format("{} does not fit type '{}' ({} to {})", value, limits.letter, limits.least,
                     limits.greatest);
}

Number load_element(Storage storage, const std::byte* elements, std::size_t index) {
  return with_element_type(storage, [&]<class Element>(std::type_identity<Element>) {
    Element element{};
    std::memcpy(&element, elements + index * sizeof element, sizeof element);
    if constexpr (is_fraction<Element>) {
      return Number::fraction(static_cast<double>(element));
    } else if constexpr (std::is_same_v<Element, Int128>) {
      const pc::Boxed boxed = pc::unpack_number(element);
      return boxed.tag == pc::Tag::Fraction ? Number::fraction(pc::unbox_fraction(boxed))
                                            : Number::integer(element);
    } else {
      return Number::integer(element);
    }
  });
}

bool store_element(Storage storage, std::byte* elements, std::size_t index, Number value) {
  const std::optional<Number> stored = as_stored(storage, value);
  if (!stored) return false;
  with_element_type(storage, [&]<class Element>(std::type_identity<Element>) {
    Element element{};
    if constexpr (is_fraction<Element>) {
      element = static_cast<Element>(stored->as_double());
    } else {
      element = static_cast<Element>(stored->as_integer());
    }
    std::memcpy(elements + index * sizeof element, &element, sizeof element);
  });
  return true;
}

}  // namespace percuda
