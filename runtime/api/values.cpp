#include "runtime/api/values.hpp"

#include <cstdint>

#include "runtime/api/boundary.hpp"
#include "runtime/values/rectangles.hpp"
#include "src/support/overloaded.hpp"

namespace percuda::api {
namespace {

percuda_value from_scalar(const Scalar& scalar) {
  if (!scalar) return {PERCUDA_VALUE_UNDEF};
  if (!scalar->is_integer()) return {PERCUDA_VALUE_REAL, {.real = scalar->as_double()}};
  const Int128 integer = scalar->as_integer();
  if (integer <= INT64_MAX) return {PERCUDA_VALUE_INTEGER, {.integer = static_cast<std::int64_t>(integer)}};
  return {PERCUDA_VALUE_UNSIGNED, {.unsigned_integer = static_cast<std::uint64_t>(integer)}};
}

template <class Pointee>
std::uintptr_t address_of(const std::shared_ptr<Pointee>& pointer) {
  return reinterpret_cast<std::uintptr_t>(pointer.get());
}

}  // namespace

std::string to_string(percuda_text text, std::string_view name) {
  return text.size == 0 ? std::string() : std::string(&required(text.bytes, name), text.size);
}

runtime::Argument to_item(const percuda_value& value) {
  switch (value.kind) {
    case PERCUDA_VALUE_UNDEF: return Scalar{};
    case PERCUDA_VALUE_INTEGER: return Scalar{Number::integer(value.as.integer)};
    case PERCUDA_VALUE_UNSIGNED: return Scalar{Number::integer(value.as.unsigned_integer)};
    case PERCUDA_VALUE_REAL: return Scalar{Number::fraction(value.as.real)};
    case PERCUDA_VALUE_TEXT: return runtime::Text{to_string(value.as.text, "text")};
    case PERCUDA_VALUE_FALSE: return runtime::Text{.is_false = true};
    case PERCUDA_VALUE_HASH: return required(value.as.hash, "hash").hash;
    case PERCUDA_VALUE_LIST: {
      const percuda_list& list = required(value.as.list, "list");
      return list.items ? list.items : runtime::to_list(*list.rectangle);
    }
    case PERCUDA_VALUE_ARRAY: {
      const runtime::ArrayPtr& memory = required(value.as.array, "array").memory;
      if (memory->is_borrowed()) refuse("array", "is borrowed, so a list or a hash cannot hold it");
      return memory;
    }
  }
  refuse("kind", "is not a percuda_value_kind");
}

percuda_value from_item(const runtime::Argument& item) {
  return match(
      item, [](const Scalar& scalar) { return from_scalar(scalar); },
      [](const runtime::Text& text) -> percuda_value {
        if (text.is_false) return {PERCUDA_VALUE_FALSE};
        if (text.is_true) return from_scalar(Number::integer(1));
        return {PERCUDA_VALUE_TEXT, {.text = {text.bytes.data(), text.bytes.size()}}};
      },
      [](const runtime::ArrayPtr& array) -> percuda_value {
        return {PERCUDA_VALUE_ARRAY, {.array = new percuda_array{array}}};
      },
      [](const runtime::UntypedArrayPtr& array) -> percuda_value {
        return {PERCUDA_VALUE_LIST, {.list = new percuda_list{.rectangle = array}}};
      },
      [](const runtime::ListPtr& list) -> percuda_value {
        return {PERCUDA_VALUE_LIST, {.list = new percuda_list{list}}};
      },
      [](const runtime::HashPtr& hash) -> percuda_value {
        return {PERCUDA_VALUE_HASH, {.hash = new percuda_hash{hash}}};
      });
}

}  // namespace percuda::api

using namespace percuda;

void percuda_value_release(percuda_value* value) {
  if (value->kind == PERCUDA_VALUE_ARRAY) percuda_array_free(value->as.array);
  if (value->kind == PERCUDA_VALUE_LIST) percuda_list_free(value->as.list);
  if (value->kind == PERCUDA_VALUE_HASH) percuda_hash_free(value->as.hash);
  *value = {PERCUDA_VALUE_UNDEF};
}

uintptr_t percuda_value_identity(const percuda_value* value) {
  if (value->kind == PERCUDA_VALUE_ARRAY) return api::address_of(value->as.array->memory);
  if (value->kind == PERCUDA_VALUE_HASH) return api::address_of(value->as.hash->hash);
  if (value->kind != PERCUDA_VALUE_LIST) return 0;
  const percuda_list& list = *value->as.list;
  return list.items ? api::address_of(list.items) : api::address_of(list.rectangle);
}

bool percuda_value_changed(const percuda_value* value) {
  if (value->kind == PERCUDA_VALUE_HASH) return value->as.hash->hash->changed;
  return value->kind == PERCUDA_VALUE_LIST && value->as.list->items && value->as.list->items->changed;
}
