#include "runtime/handwritten/arguments.hpp"

#include <fmt/core.h>

#include <cmath>
#include <cstring>
#include <utility>

#include "runtime/cuda/device.hpp"
#include "src/support/overloaded.hpp"
#include "src/support/text.hpp"

namespace percuda::handwritten {
namespace {

using Kind = Parameter::Kind;

// PTX does not say which sign an integer has, so the value does.
Storage storage_of_word(std::size_t bytes, Number value) {
  const bool is_signed = value.as_double() < 0;
  switch (bytes) {
    case 1: return is_signed ? Storage::I8 : Storage::U8;
    case 2: return is_signed ? Storage::I16 : Storage::U16;
    case 4: return is_signed ? Storage::I32 : Storage::U32;
    default: return is_signed ? Storage::I64 : Storage::U64;
  }
}

bool is_whole(Number value) {
  return value.is_integer() || std::trunc(value.as_double()) == value.as_double();
}

std::string what_it_takes(const Parameter& parameter) {
  std::string packed = fmt::format("a packed string of {}", counted(parameter.bytes, "byte"));
  switch (parameter.kind) {
    case Kind::Number: return info(parameter.storage.value()).is_integer ? "a whole number" : "a number";
    case Kind::Pointer: return "an array or a device pointer";
    case Kind::Word: return parameter.takes_arrays() ? "a whole number or an array" : "a whole number";
    case Kind::Record: return packed;
    case Kind::Unknown: break;
  }
  return parameter.takes_arrays() ? "an array, a device pointer or " + packed : packed;
}

// A `char*` is for bytes of either sign.
bool accepts(const Parameter& parameter, Storage storage) {
  return parameter.storage.value_or(storage) == storage ||
         (storage == Storage::U8 && (parameter.type == "char*" || parameter.type == "const char*"));
}

}  // namespace

Arguments::Arguments(const Kernel& kernel, std::span<const runtime::Argument> given)
    : kernel_(kernel), given_(given) {
  if (given.size() != kernel.parameters.size()) {
    fail(Code::Argument,
         fmt::format("Too {} arguments for {} (got {}; expected {})",
                     given.size() < kernel.parameters.size() ? "few" : "many", kernel.name, given.size(),
                     kernel.parameters.size()),
         "it is declared as " + head_of(kernel));
  }
  converted_.reserve(given.size());
  for (std::size_t index = 0; index < given.size(); ++index) {
    converted_.push_back(convert(index));
    converted_.back().value.resize(kernel.parameters[index].bytes);
  }
}

Arguments::Converted Arguments::convert(std::size_t index) const {
  return match(
      given_[index], [&](const Scalar& scalar) { return from_scalar(index, scalar); },
      [&](const runtime::Text& text) { return from_text(index, text.bytes); },
      [&](const runtime::ArrayPtr& array) { return Converted{.array = checked(index, array)}; },
      [&](const runtime::UntypedArrayPtr& array) { return Converted{.array = typed(index, array)}; },
      [&](const runtime::ListPtr&) -> Converted {
        refuse_sort(index, "an array that is no rectangle of numbers");
      },
      [&](const runtime::HashPtr&) -> Converted { refuse_sort(index, "a hash"); });
}

Arguments::Converted Arguments::from_scalar(std::size_t index, const Scalar& scalar) const {
  const Parameter& parameter = kernel_.parameters[index];
  if (!scalar && parameter.takes_arrays()) return {};
  if (!scalar) refuse_sort(index, "undef");
  const std::string spelling = to_perl_string(*scalar);
  if (parameter.kind != Kind::Number && parameter.kind != Kind::Word) {
    const Scalar address = is_whole(*scalar) ? as_stored(Storage::U64, *scalar) : std::nullopt;
    if (!parameter.takes_arrays() || !address) refuse_sort(index, "the number " + spelling);
    return {.address = static_cast<cuda::DevicePointer>(address->as_integer())};
  }
  const Storage storage = parameter.storage.value_or(storage_of_word(parameter.bytes, *scalar));
  if (info(storage).is_integer && !is_whole(*scalar)) refuse_sort(index, spelling);
  Converted converted{std::vector<std::byte>(info(storage).bytes)};
  const Number value = parameter.type == "bool" ? Number::integer(scalar->is_true()) : *scalar;
  if (!store_element(storage, converted.value.data(), 0, value)) {
    refuse(index, Code::DoesNotFit, "is out of range: " + does_not_fit_message(storage, spelling));
  }
  return converted;
}

Arguments::Converted Arguments::from_text(std::size_t index, const std::string& text) const {
  const Parameter& parameter = kernel_.parameters[index];
  // Only for a struct is it certain that digits are not meant as a number.
  const Scalar number = parameter.kind == Kind::Record ? std::nullopt : parse_number(text);
  if (number) return from_scalar(index, number);
  if (parameter.kind != Kind::Record && parameter.kind != Kind::Unknown)
    refuse_sort(index, "the string " + excerpt(text));
  if (text.size() != parameter.bytes) refuse_sort(index, "a string of " + counted(text.size(), "byte"));
  const auto bytes = std::as_bytes(std::span(text));
  return {{bytes.begin(), bytes.end()}};
}

runtime::ArrayPtr Arguments::checked(std::size_t index, const runtime::ArrayPtr& array) const {
  const Parameter& parameter = kernel_.parameters[index];
  if (!parameter.takes_arrays()) refuse_sort(index, "an array");
  if (!accepts(parameter, array->storage())) {
    refuse(index, Code::Type,
           fmt::format("takes an array of type '{}', but got one of type '{}'",
                       info(parameter.storage.value()).letter, info(array->storage()).letter));
  }
  if (parameter.is_written() && !array->is_writable())
    refuse(index, Code::Argument, "is not const, but its array is read-only");
  return array;
}

// One Perl array is one array on the device, however often it is passed.
runtime::ArrayPtr Arguments::typed(std::size_t index, const runtime::UntypedArrayPtr& array) const {
  const Parameter& parameter = kernel_.parameters[index];
  if (!parameter.takes_arrays()) refuse_sort(index, "an array");
  if (!parameter.storage)
    refuse(index, Code::Type, "does not say how to store numbers, so its array needs a type");
  for (std::size_t earlier = 0; earlier < index; ++earlier) {
    const auto* same = std::get_if<runtime::UntypedArrayPtr>(&given_[earlier]);
    if (!same || *same != array) continue;
    const Parameter& other = kernel_.parameters[earlier];
    if (other.storage == parameter.storage) return converted_[earlier].array;
    if (other.is_written() || parameter.is_written()) {
      refuse(index, Code::Alias,
             fmt::format("has the same array as `{}`, which is of another type", other.name), "pass a copy");
    }
  }
  if (array->has_undef()) refuse(index, Code::Uninitialized, "got an array with an uninitialized element");
  try {
    return array->values->converted(*parameter.storage);
  } catch (const Error& error) {
    refuse(index, error.diagnostic().code, fmt::format("cannot take its array: {}", error.what()));
  }
}

std::vector<void*> Arguments::on_device(cuda::Device& device) {
  std::vector<void*> values;
  for (Converted& argument : converted_) {
    const std::size_t index = values.size();
    const Parameter& parameter = kernel_.parameters[index];
    if (argument.address && !device.holds(*argument.address)) {
      refuse(index, Code::Argument,
             fmt::format("takes {}, but {} is no address on GPU {}", what_it_takes(parameter),
                         static_cast<std::uint64_t>(*argument.address), device.ordinal()),
             "a pointer that was freed is no longer valid; for a null pointer, pass undef");
    }
    if (argument.array && argument.array->size() == 0 && parameter.is_written()) {
      refuse(index, Code::Argument, "got an empty array, which a hand-written kernel cannot make longer",
             "pass zeros of the size that the kernel writes");
    }
    if (argument.array) {
      argument.address = argument.array->on_device(
          device, parameter.is_written() ? runtime::Access::Write : runtime::Access::Read);
    }
    if (argument.address) std::memcpy(argument.value.data(), &*argument.address, sizeof(cuda::DevicePointer));
    values.push_back(argument.value.data());
  }
  return values;
}

void Arguments::hand_back() const {
  for (std::size_t index = 0; index < given_.size(); ++index) {
    const auto* untyped = std::get_if<runtime::UntypedArrayPtr>(&given_[index]);
    if (untyped && kernel_.parameters[index].is_written()) **untyped = {converted_[index].array};
  }
}

void Arguments::refuse(std::size_t index, Code code, const std::string& complaint, std::string help) const {
  throw Error({.code = code,
               .message = fmt::format("argument {} of {}, `{}`, {}", index + 1, kernel_.name,
                                      kernel_.parameters[index].name, complaint),
               .help = std::move(help),
               .notes = {{.message = "it is declared as " + head_of(kernel_)}}});
}

void Arguments::refuse_sort(std::size_t index, const std::string& given) const {
  const Parameter& parameter = kernel_.parameters[index];
  refuse(index, Code::Type, fmt::format("takes {}, but got {}", what_it_takes(parameter), given),
         parameter.kind == Kind::Unknown
             ? "compiled code does not say what type it has, so pack the number, as in pack('f', 2.5)"
             : "");
}

}  // namespace percuda::handwritten
