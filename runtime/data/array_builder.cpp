#include "runtime/data/array_builder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "src/support/diagnostic.hpp"

namespace percuda::data {
namespace {

[[noreturn]] void fail_to_store(Storage type, const Scalar& scalar, std::string_view place) {
  if (!scalar) {
    fail(Code::Data, fmt::format("{}null does not fit type '{}'", place, info(type).letter),
         "only a value without a type can be undef");
  }
  fail(Code::DoesNotFit, fmt::format("{}{}", place, does_not_fit_message(type, to_exact_string(*scalar))));
}

}  // namespace

PackedScalar PackedScalar::from(const Scalar& scalar) {
  if (!scalar) return {};
  if (!scalar->is_integer()) return {Kind::Fraction, std::bit_cast<std::uint64_t>(scalar->as_double())};
  const Int128 integer = scalar->as_integer();
  return {integer > INT64_MAX ? Kind::Unsigned : Kind::Signed, static_cast<std::uint64_t>(integer)};
}

Scalar PackedScalar::unpacked() const {
  switch (kind) {
    case Kind::Signed: return Number::integer(static_cast<std::int64_t>(bits));
    case Kind::Unsigned: return Number::integer(bits);
    case Kind::Fraction: return Number::fraction(std::bit_cast<double>(bits));
    case Kind::Undef: break;
  }
  return std::nullopt;
}

bool equals_a_double(Number number) {
  return !number.is_integer() || static_cast<Int128>(number.as_double()) == number.as_integer();
}

Number stored_scalar(Storage type, const Scalar& scalar) {
  const std::optional<Number> stored = scalar ? as_stored(type, *scalar) : std::nullopt;
  if (!stored) fail_to_store(type, scalar, "");
  return *stored;
}

void ArrayBuilder::add(const Scalar& element) {
  const PackedScalar packed = PackedScalar::from(element);
  kinds_.push_back(packed.kind);
  bits_.push_back(packed.bits);
}

Argument ArrayBuilder::finish(const Shape& shape, std::optional<Storage> type) const {
  return finish(shape, type, [&](std::size_t index) { return "element " + subscripts_text(shape, index); });
}

Argument ArrayBuilder::finish(const Shape& shape, std::optional<Storage> type, const Place& place) const {
  if (type) return typed(shape, *type, place);
  return untyped(shape, place);
}

bool ArrayBuilder::holds(PackedScalar::Kind kind) const {
  return std::find(kinds_.begin(), kinds_.end(), kind) != kinds_.end();
}

runtime::ArrayPtr ArrayBuilder::typed(const Shape& shape, Storage type, const Place& place) const {
  auto array = std::make_shared<runtime::Array>(type, shape);
  std::byte* const elements = array->on_host(runtime::Access::Overwrite).data();
  for (std::size_t index = 0; index < size(); ++index) {
    const Scalar value = element(index);
    if (!value || !store_element(type, elements, index, *value)) {
      fail_to_store(type, value, place(index) + ": ");
    }
  }
  return array;
}

runtime::UntypedArrayPtr ArrayBuilder::untyped(const Shape& shape, const Place& place) const {
  using Kind = PackedScalar::Kind;
  const Storage integers = holds(Kind::Unsigned) ? Storage::I128 : Storage::I64;
  const Storage storage = holds(Kind::Fraction) ? Storage::F64 : integers;

  auto array = std::make_shared<runtime::UntypedArray>();
  array->values = std::make_shared<runtime::Array>(storage, shape);
  std::byte* const elements = array->values->on_host(runtime::Access::Overwrite).data();
  for (std::size_t index = 0; index < size(); ++index) {
    const Number value = element(index).value_or(Number{});
    const bool exact = storage != Storage::F64 || equals_a_double(value);
    if (!exact || !store_element(storage, elements, index, value)) {
      fail(Code::Data,
           fmt::format("{}: an array with fractions holds doubles, and no double is exactly {}", place(index),
                       to_exact_string(value)),
           "give the argument type d to round it, or an integer type such as q to drop the fractions");
    }
  }
  if (holds(Kind::Undef)) {
    array->defined = std::make_shared<runtime::Array>(Storage::U8, shape);
    std::transform(kinds_.begin(), kinds_.end(), array->defined->on_host(runtime::Access::Overwrite).begin(),
                   [](Kind kind) { return kind == Kind::Undef ? std::byte{0} : std::byte{1}; });
  }
  return array;
}

}  // namespace percuda::data
