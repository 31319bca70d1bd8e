#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>

#include "src/prelude/half.hpp"
#include "src/support/number.hpp"

namespace percuda {

// How an array holds its elements. I128 has no letter: it backs a Perl array that may hold
// both negative integers and integers of 2**63 or more.
enum class Storage : std::uint8_t { I8, U8, I16, U16, I32, U32, I64, U64, I128, F16, F32, F64 };

struct StorageInfo {
  std::string_view letter;  // As `pack` spells it.
  std::string_view c_type;  // As the prelude spells it.
  std::size_t bytes;
  bool is_integer;
  Int128 least;
  Int128 greatest;
};

const StorageInfo& info(Storage storage);
std::optional<Storage> storage_from_letter(std::string_view letter);
inline constexpr std::string_view storage_letters = "c C s S i I l L q Q f d f16";

// Calls `visit` with a std::type_identity of the storage's C++ type.
template <class Visit>
decltype(auto) with_element_type(Storage storage, Visit&& visit) {
  switch (storage) {
    case Storage::I8: return visit(std::type_identity<std::int8_t>{});
    case Storage::U8: return visit(std::type_identity<std::uint8_t>{});
    case Storage::I16: return visit(std::type_identity<std::int16_t>{});
    case Storage::U16: return visit(std::type_identity<std::uint16_t>{});
    case Storage::I32: return visit(std::type_identity<std::int32_t>{});
    case Storage::U32: return visit(std::type_identity<std::uint32_t>{});
    case Storage::I64: return visit(std::type_identity<std::int64_t>{});
    case Storage::U64: return visit(std::type_identity<std::uint64_t>{});
    case Storage::I128: return visit(std::type_identity<Int128>{});
    case Storage::F16: return visit(std::type_identity<pc::Half>{});
    case Storage::F32: return visit(std::type_identity<float>{});
    case Storage::F64: break;
  }
  return visit(std::type_identity<double>{});
}

// The store rule: rounds to a float, truncates to an integer. Nothing if the value does not fit.
std::optional<Number> as_stored(Storage storage, Number value);
// "300 does not fit type 'C' (0 to 255)".
std::string does_not_fit_message(Storage storage, std::string_view value);

Number load_element(Storage storage, const std::byte* elements, std::size_t index);
// Stores by the store rule; false, with nothing stored, if the value does not fit.
[[nodiscard]] bool store_element(Storage storage, std::byte* elements, std::size_t index, Number value);

}  // namespace percuda
