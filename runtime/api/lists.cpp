#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "runtime/api/boundary.hpp"
#include "runtime/api/handles.hpp"
#include "runtime/api/values.hpp"
#include "runtime/values/lists.hpp"
#include "runtime/values/nesting.hpp"
#include "runtime/values/rectangles.hpp"

using namespace percuda;

namespace {

runtime::ArrayPtr owned_memory(const percuda_array* array, std::string_view name) {
  const runtime::ArrayPtr& memory = api::required(array, name).memory;
  if (memory->is_borrowed()) api::refuse(name, "is borrowed; percuda_array_copy makes an array that is not");
  return memory;
}

runtime::UntypedArrayPtr rectangle_of(const percuda_list& list) {
  runtime::UntypedArrayPtr rectangle = list.items ? runtime::to_rectangle(*list.items) : list.rectangle;
  if (!rectangle || runtime::has_boxed_fractions(*rectangle))
    api::refuse("list", "is not a rectangle of numbers that one type can hold");
  return rectangle;
}

}  // namespace

percuda_status percuda_list_from_values(const percuda_value* items, size_t count, percuda_list** list,
                                        percuda_error** error) {
  return api::guarded(error, api::deep_stack, [&] {
    percuda_list*& result = api::required(list, "list");
    if (count > 0) api::required(items, "items");
    std::vector<runtime::Argument> converted;
    converted.reserve(count);
    for (const percuda_value& item : std::span(items, count)) converted.push_back(api::to_item(item));
    runtime::ListPtr made = runtime::list_of(std::move(converted));
    runtime::check_nesting(made);
    result = new percuda_list{std::move(made)};
  });
}

percuda_status percuda_list_of_numbers(percuda_type type, size_t count, void** numbers, percuda_list** list,
                                       percuda_error** error) {
  return api::guarded(error, [&] {
    percuda_list*& result = api::required(list, "list");
    void*& numbers_result = api::required(numbers, "numbers");
    if (type != PERCUDA_INT64 && type != PERCUDA_FLOAT64) {
      api::refuse("type", "must be PERCUDA_INT64 or PERCUDA_FLOAT64");
    }
    if (count > std::vector<double>().max_size()) fail(Code::Memory, "out of memory: the list is too long");
    auto made = std::make_shared<runtime::List>();
    void* const first =
        type == PERCUDA_INT64
            ? static_cast<void*>(made->items.emplace<runtime::Bulk<std::int64_t>>(count, 0).data())
            : made->items.emplace<runtime::Bulk<double>>(count, 0).data();
    result = new percuda_list{std::move(made)};
    numbers_result = first;
  });
}

percuda_status percuda_list_from_arrays(percuda_array* values, percuda_array* defined, percuda_list** list,
                                        percuda_error** error) {
  return api::guarded(error, [&] {
    percuda_list*& result = api::required(list, "list");
    runtime::UntypedArray parts{owned_memory(values, "values"),
                                defined ? owned_memory(defined, "defined") : nullptr};
    const Storage storage = parts.values->storage();
    if (storage != Storage::I64 && storage != Storage::I128 && storage != Storage::F64) {
      api::refuse("values", "must be of type PERCUDA_INT64, PERCUDA_INT128 or PERCUDA_FLOAT64");
    }
    if (defined && (parts.defined->storage() != Storage::U8 || defined->shape() != values->shape())) {
      api::refuse("defined", "must be of type PERCUDA_UINT8, and of the shape of `values`");
    }
    result = new percuda_list{.rectangle = std::make_shared<runtime::UntypedArray>(std::move(parts))};
  });
}

percuda_status percuda_list_to_arrays(percuda_list* list, percuda_array** values, percuda_array** defined,
                                      percuda_error** error) {
  return api::guarded(error, api::deep_stack, [&] {
    const runtime::UntypedArray parts = *rectangle_of(api::required(list, "list"));
    percuda_array*& values_result = api::required(values, "values");
    percuda_array*& defined_result = api::required(defined, "defined");
    auto values_handle = std::make_unique<percuda_array>(percuda_array{parts.values});
    defined_result = parts.defined ? new percuda_array{parts.defined} : nullptr;
    values_result = values_handle.release();
  });
}

void percuda_list_free(percuda_list* list) { api::free_tree(list); }

size_t percuda_list_size(const percuda_list* list) {
  return list->items ? runtime::length_of(*list->items) : list->rectangle->values->shape().front();
}

percuda_status percuda_list_item(const percuda_list* list, size_t index, percuda_value* item,
                                 percuda_error** error) {
  return api::guarded(error, [&] {
    percuda_value& result = api::required(item, "item");
    if (index >= percuda_list_size(&api::required(list, "list")))
      api::refuse("index", "is past the list's end");
    if (!list->items) {
      result = api::from_item(runtime::item_of(*list->rectangle, index));
    } else if (const auto* items = std::get_if<std::vector<runtime::Argument>>(&list->items->items)) {
      result = api::from_item((*items)[index]);
    } else {
      result = api::from_item(runtime::item_of(*list->items, index));
    }
  });
}

percuda_type percuda_list_numbers(const percuda_list* list, const void** numbers) {
  if (!list->items) return PERCUDA_NO_TYPE;
  if (const auto* integers = std::get_if<runtime::Bulk<std::int64_t>>(&list->items->items)) {
    *numbers = integers->data();
    return PERCUDA_INT64;
  }
  if (const auto* doubles = std::get_if<runtime::Bulk<double>>(&list->items->items)) {
    *numbers = doubles->data();
    return PERCUDA_FLOAT64;
  }
  return PERCUDA_NO_TYPE;
}
